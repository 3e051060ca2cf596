// The part of the sampler that goes item by item: how viral each is, and when it is taken up
// without word of mouth.
//
// An item's attention over time is a profile by age, which all items share, times a factor of the
// item's own for each spell of a few consecutive adoptions. So a burst that takes in strangers, as
// after a mailing, is not read as influence.
#ifndef FAIRSEED_LIB_LEARNING_ITEMS_H_
#define FAIRSEED_LIB_LEARNING_ITEMS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "lib/learning/evidence.h"
#include "lib/learning/regression.h"

namespace fairseed {

// The state of one event, by its slot.
struct Adoption {
  // An item's first adoption sets its age, and is taken as given.
  static constexpr uint32_t kFirst = 0;
  static constexpr uint32_t kUnprompted = 1;
  // Any other cause is twice one more than the rank of a pair among the event's, plus the channel.
  static constexpr int kInfluence = 0;
  static constexpr int kTaste = 1;

  bool influenced() const { return cause > kUnprompted && cause % 2 == kInfluence; }

  uint32_t cause = kUnprompted;
  float watched = 0;  // The position among the lag bins of the time until the log ends.
  float open = 1;     // As in LogEvidence.
  // Of its item: the popularity, the attention for each microsecond at this time, and the attention
  // in all before and after it. The attention is multiplied by its clustering, and the popularity
  // divided.
  float popularity = 0;
  float attention = 0;
  float spent = 0;
  float remaining = 0;
  float virality = 1;  // Of its item: a factor on influence, with mean 1 over the items.
};

// What an adopter changes for the item's other hazards.
struct PersonWeights {
  float strength = 0;  // The sum of their arcs' strengths.
  float activity = 1;  // They leave this much of the people at risk.
  float taste = 0;     // Their neighbors' rates of shared taste rise by this much in all.
};

class Items {
 public:
  static constexpr double kTypicalViralityDispersion = 0.05;

  // Fills `adoptions`. `virality_dispersion` is the best guess so far. `bins` and `evidence` must
  // outlive this.
  Items(const LagBins& bins, const LogEvidence& evidence, size_t people, double virality_dispersion,
        std::vector<Adoption>& adoptions);

  // Draws the items' parameters given the causes, and writes them into `adoptions`. Returns the
  // unprompted adoptions to expect of a person with activity 1 who is always at risk.
  double Draw(std::span<const PersonWeights> people, const LagDistribution& delay, uint64_t key,
              std::vector<Adoption>& adoptions);

  // The variance of the items' virality.
  double virality_dispersion() const { return virality_.dispersion(); }
  // Viral items have more adopters, so that of the average exposure is above 1.
  double ViralityOfExposures() const;

  // The attention that is left at an item's middle adoption, on average over the adoptions.
  double AttentionLeftHalfway(const std::vector<Adoption>& adoptions) const;

 private:
  struct Sums;
  struct Scratch;

  void DrawItem(size_t item, std::span<const PersonWeights> people, double all_activity,
                const LagDistribution& delay, Random random, std::vector<Adoption>& adoptions,
                Scratch& scratch, Sums& sums);

  void DrawVirality(uint64_t key, std::vector<Adoption>& adoptions);

  const LagBins& bins_;
  const LogEvidence& evidence_;
  std::vector<float> ages_;  // By event of the log, as positions among the lag bins.
  std::vector<float> ends_;  // By item: its age at the end of the log.
  Strata one_stratum_;
  RandomEffects popularity_;
  RandomEffects virality_;  // Only its ratio to its prior counts.
  // A factor on shared taste. Without it, virality would stand in for items that cluster more.
  RandomEffects clustering_;
  bool has_exposures_ = false;
  LagDistribution profile_;
  // A spell's factor has this variance, over its share of the profile: a gamma process.
  double burstiness_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_ITEMS_H_
