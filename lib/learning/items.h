// The part of a fit that goes item by item: how viral each is, when it is taken up without word of
// mouth, and so how likely each cause of each adoption is.
//
// An item's attention over time is a profile by age, which all items share, times a factor of the
// item's own for each spell of a few consecutive adoptions. So a rush that takes in strangers, as
// after a mailing, is not read as influence.
#ifndef FAIRSEED_LIB_LEARNING_ITEMS_H_
#define FAIRSEED_LIB_LEARNING_ITEMS_H_

#include <array>
#include <span>
#include <vector>

#include "lib/learning/adoption.h"
#include "lib/learning/presence.h"
#include "lib/learning/regression.h"

namespace fairseed {

class Items {
 public:
  static constexpr double kTypicalViralityDispersion = 0.05;

  // Priors that multiply the odds of a cause.
  struct Odds {
    double influence = 1;
    double taste = 1;
    double unnamed_influence = 0.5;  // The share of word of mouth whose row names no referrer.
  };

  // Over the events.
  struct Summary {
    std::array<double, 3> caused = {};
    double unnamed_influence = 0;
    // Of the logarithms of the three causes' levels, Fisher's observed information.
    std::array<std::array<double, 3>, 3> information = {};
    double log_likelihood = 0;  // Of the adoptions alone, with hazards by the day.
  };

  // Fills `state`. `virality_dispersion` is the best guess so far. The references must outlive
  // this.
  Items(const LagBins& bins, const LogEvidence& evidence, const Presence& presence,
        const Strata& people, double virality_dispersion, FitState& state);

  // Fits the attention to the causes as they stand, and then gives each event's causes anew.
  Summary Pass(const Odds& odds);

  // By slot, as in Arcs::Tallies.
  void StepVirality(const std::array<std::vector<Tallied>, 2>& by_slot);

  double activity(NodeId person) const { return activities_[person].rate; }
  // The variance of the items' virality.
  double virality_dispersion() const { return virality_.dispersion(); }
  // The variance of the logarithm of their mean, as far as it comes from their being few.
  double DoubtOfMeanVirality() const;
  // Viral items have more adopters, so that of the average exposure is above 1.
  double ViralityOfExposures() const;
  // The attention that is left at an item's middle adoption, on average over the adoptions.
  double AttentionLeftHalfway() const;

 private:
  // What an event needs of its person, in one place.
  struct Activity {
    float rate;  // Over everyone's mean.
    float doubt;
  };
  struct Sums;
  class ItemPass;

  void StepActivity();
  void StepProfile(std::span<const Sums> parts);

  const LagBins& bins_;
  const LogEvidence& evidence_;
  const Presence& presence_;
  FitState& state_;
  std::vector<float> ages_;  // By event, as positions among the lag bins.
  Strata one_stratum_;
  RandomEffects popularity_;
  RandomEffects virality_;  // Only its ratio to its level counts.
  // A factor on shared taste. Without it, virality would stand in for items that cluster more.
  RandomEffects clustering_;
  RandomEffects activity_;
  std::vector<Activity> activities_;  // By person.
  std::vector<double> at_risk_;       // By period, the activity of all who are there.
  LagDistribution profile_;
  // A spell's factor has this variance, over its share of the profile: a gamma process.
  double burstiness_;
  bool has_causes_ = false;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_ITEMS_H_
