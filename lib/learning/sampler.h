// A Gibbs sampler for why each adoption happened, and for the rates behind that.
//
// Until they adopt an item, a person's hazard is the sum of three parts:
//   unprompted    the item's attention at that time x its popularity x the person's activity;
//   shared taste  the item's attention at that time x its clustering x a rate for each neighbor who
//                 has adopted;
//   influence     for each such neighbor, the item's virality x the arc's strength x the density of
//                 the delay since then.
// Both of the last two make adopters cluster in the graph, and they have the same covariates and
// random effects. Timing tells them apart, as taste follows the item and influence the neighbor.
// So does direction, as taste runs against a one-way arc as often as along it: what looks like
// taste beyond that is influence at the item's own pace, and is *credited* to influence in the
// results. An arc's rate is its stratum's, times factors for its sender, its receiver and itself.
//
// A sweep gives each adoption a cause, with the arcs' own factors integrated out. It then draws the
// items' and senders' factors or the receivers', by turns, and their priors as regression.h
// approximates them. Draws are keyed and sums have a fixed order or are integers, so threads change
// nothing.
#ifndef FAIRSEED_LIB_LEARNING_SAMPLER_H_
#define FAIRSEED_LIB_LEARNING_SAMPLER_H_

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "lib/base/parallel.h"
#include "lib/learning/covariates.h"
#include "lib/learning/delay.h"
#include "lib/learning/items.h"

namespace fairseed {

// The posterior of one arc's rates in one sweep.
struct ArcPosterior {
  // By channel: the mean, and the variance over the squared mean.
  std::array<float, 2> mean;
  std::array<float, 2> uncertainty;
  // Given this sweep's draws for the sender and the receiver, the rates are gamma distributed.
  std::array<float, 2> shape;
  std::array<float, 2> scale;
  float credit;  // The share of the rate of taste that counts as influence.
};

struct PersonPosterior {
  NodeId person;
  float activity;
  float influenced;                    // Of their adoptions, with those that are credited.
  std::span<const ArcPosterior> arcs;  // Those into them.
};

struct SweepSummary {
  double influenced_share = 0;  // Of the adoptions.
  double taste_share = 0;
  double credited_share = 0;          // A part of `taste_share`.
  std::vector<double> credited_lags;  // The same by bin.
  double log_likelihood = 0;          // For each adoption, with hazards by the day.
};

class Sampler {
 public:
  // All must outlive it. `evidence` gives the first values, and is the first to be used.
  Sampler(const Graph& graph, const Covariates& covariates, const LagBins& bins,
          const LogEvidence& evidence, uint64_t key);

  // Goes on with other evidence, from the parameters that it has reached.
  void Use(const LogEvidence& evidence);

  // If set, `observe` is called for each person, on any thread.
  using Observer = std::function<void(const PersonPosterior&)>;
  SweepSummary Sweep(const Observer& observe = nullptr);

  const LagDistribution& delay() const { return delay_.distribution(); }
  const Items& items() const { return *items_; }
  double AttentionLeftHalfway() const { return items_->AttentionLeftHalfway(adoptions_); }

 private:
  // Influence, or shared taste.
  struct Channel {
    Channel(const Covariates& covariates, double level, RandomEffects::Tail tail);

    LogLinear arcs;
    RandomEffects senders;
    RandomEffects receivers;
    double dispersion = kTypicalDispersion;  // Of the arcs' own factors.
  };
  // By channel, what an arc needs of its source, in one place.
  struct alignas(32) Sender {
    std::array<float, 2> rate;
    std::array<float, 2> mean;
    std::array<float, 2> uncertainty;
    std::array<float, 2> reach;  // The exposure that one of their adoptions gives, on average.
  };
  struct SenderSums {
    std::array<uint64_t, 2> exposure;  // In fixed point.
    std::array<uint32_t, 2> count;
  };
  class PersonPass;
  struct Sums;

  void PrepareSenders();
  void DrawSenders(const Sums& sums, uint64_t key);
  void DrawReceivers(const Sums& sums, uint64_t key);

  const Graph& graph_;
  const Covariates& covariates_;
  const LagBins& bins_;
  const uint64_t key_;
  uint64_t sweeps_ = 0;
  bool senders_turn_ = false;

  std::array<Channel, 2> channels_;
  RandomEffects activity_;
  Delay delay_;
  double taste_odds_ = 1;  // A prior that multiplies the odds of shared taste.
  float credit_ = 0;       // As in ArcPosterior, from the last sweep.

  const LogEvidence* evidence_ = nullptr;
  std::optional<Items> items_;
  std::vector<Adoption> adoptions_;
  double unprompted_ = 0;        // As Items::Draw returns it.
  std::vector<double> watched_;  // As Delay::Draw takes it.
  std::vector<Sender> senders_;
  std::vector<PersonWeights> weights_;
  std::vector<float> exposed_;  // By person: the exposure to influence that each follower has had.
  PerThread<std::vector<SenderSums>> sender_sums_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_SAMPLER_H_
