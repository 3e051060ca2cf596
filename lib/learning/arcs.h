// The part of a fit that goes sender by sender. It tallies what each arc and each adoption has
// caused and was exposed to, and sets the hazard that each pair adds.
//
// An arc's rate is its stratum's, times factors for its sender, its receiver and itself. An event
// is judged by rates that leave out its own share of their counts, or it would vouch for itself. An
// exposure counts as far as the arc and the follower were there, and for as long as the follower
// was watched without the item. Sums have a fixed order or are integers, so threads change nothing.
#ifndef FAIRSEED_LIB_LEARNING_ARCS_H_
#define FAIRSEED_LIB_LEARNING_ARCS_H_

#include <array>
#include <cstdint>
#include <vector>

#include "lib/base/parallel.h"
#include "lib/influence/learned_model.h"
#include "lib/learning/adoption.h"
#include "lib/learning/covariates.h"
#include "lib/learning/presence.h"

namespace fairseed {

class Arcs {
 public:
  // Of the people's factors, a pass fits only one side, as both would explain the same counts.
  enum class Task {
    kBegin,  // No causes are known yet; it only sets the hazards.
    kSenders,
    kReceivers,
  };

  struct Tallies {
    // By kind of arc, as Adoption::pulls, and by slot: the adoptions that it caused, and those to
    // expect at a pull and a virality of 1.
    std::array<std::vector<Tallied>, 2> by_slot;
    // By channel and bin: the lags of the adoptions that it caused; for taste, along one-way arcs.
    std::array<std::vector<double>, 2> lags;
  };

  // By arc, the posterior means.
  struct Rates {
    std::vector<Rate> influence;  // As LearnedModel::rates.
    std::vector<LearnedModel::ArcCount> counts;
    std::vector<float> taste;      // For all of an item's attention.
    std::vector<float> receivers;  // By person, the factor that `influence` leaves out.
  };

  // The arguments must outlive this. `level` is a first guess at an arc's rate of taste.
  Arcs(const Covariates& covariates, const LagBins& bins, double level);

  // Goes on with other evidence. Both must outlive their use.
  void Use(const LogEvidence& evidence, const Presence& presence);

  // If `rates` are asked for, no factor changes.
  const Tallies& Pass(Task task, const LagDistribution& delay, FitState& state,
                      Rates* rates = nullptr);

  const RandomEffects& receivers() const { return channels_[kInfluence].receivers; }
  double dispersion() const { return channels_[kInfluence].dispersion; }

 private:
  struct Channel {
    explicit Channel(const Covariates& covariates)
        : strata(covariates.arcs, 1), receivers(covariates.receivers, 1) {}

    LogLinear strata;
    RandomEffects receivers;
    double dispersion = kTypicalDispersion;  // Of the arcs' own factors.
  };
  // What an arc needs of its target, in one place.
  struct alignas(32) Receiver {
    std::array<float, 2> factors;
    std::array<float, 2> doubts;
    Presence::Person presence;
  };
  // By channel, a CountAndExposure in fixed point.
  using ReceiverSums = std::array<std::array<uint64_t, 3>, 2>;
  class SenderPass;
  struct Sums;

  void StepReceivers(const Sums& sums);

  const Covariates& covariates_;
  const LagBins& bins_;
  std::array<Channel, 2> channels_;
  RandomEffects taste_senders_;
  const LogEvidence* evidence_ = nullptr;
  std::vector<Receiver> receivers_;
  PerThread<std::vector<ReceiverSums>> receiver_sums_;
  Tallies tallies_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_ARCS_H_
