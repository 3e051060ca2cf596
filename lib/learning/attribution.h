// Who brought whom in, among the adopters of one item.
//
// An adoption is put down to its referrer if it names one. Otherwise it is shared between the
// neighbors who adopted no later, by the hazard that each adds, and all other causes. The rate of
// those, and how viral the item is, are fitted to the adoptions by expectation-maximization.
// Without a time any neighbor may be the cause. The chance of going back to a seed is then that of
// a random walk over the causes, which is exact for a random forest of them (Wilson 1996).
#ifndef FAIRSEED_LIB_LEARNING_ATTRIBUTION_H_
#define FAIRSEED_LIB_LEARNING_ATTRIBUTION_H_

#include <cstdint>
#include <span>
#include <vector>

#include "lib/influence/learned_model.h"
#include "lib/influence/probabilities.h"

namespace fairseed {

struct Adopter {
  static constexpr uint32_t kNone = UINT32_MAX;
  static constexpr int64_t kNoTime = INT64_MAX;

  bool has_time() const { return time != kNoTime; }

  NodeId person = kNone;      // kNone for someone outside the graph.
  int64_t time = kNoTime;     // As in an EventLog.
  uint32_t referrer = kNone;  // A place among the adopters.
  bool is_seed = false;
};

struct Attribution {
  std::vector<double> by_seeds;  // By adopter: the chance that they are a seed, or go back to one.
  // The graph's people who adopted by word of mouth, and those to expect from an average item.
  Tallied spread;
};

// By person, their share of the adoptions that no one causes, as under a prior with a dispersion of
// 1. The shares add up to 1 over those who are there; `present` is as in a LearnedModel.
std::vector<float> SharesOfActivity(const Graph& graph, std::span<const float> present);

class Attributor {
 public:
  // All must outlive this. `model` may be null; times then tell only the order.
  Attributor(const Graph& graph, const Probabilities& probabilities, const LearnedModel* model);

  // `adopters` are distinct. Those who have a time were watched until `end`.
  Attribution Attribute(std::span<const Adopter> adopters, int64_t end) const;

 private:
  class Item;

  const Graph& graph_;
  const Probabilities& probabilities_;
  const LearnedModel* model_;
  std::vector<float> activities_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_ATTRIBUTION_H_
