// The reverse-reachable (RR) sets of one selection, kept by the group of their root. The share of a
// group's sets that hold a seed estimates the group's reach without bias (Borgs et al. 2014). Each
// group has sets of its own, so a small one is estimated as well as a large one.
//
// Where reach is low, the pool can turn to the forward samples of a shortlist for some groups.
#ifndef FAIRSEED_LIB_SELECTION_SEARCH_SAMPLE_POOL_H_
#define FAIRSEED_LIB_SELECTION_SEARCH_SAMPLE_POOL_H_

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "lib/base/control.h"
#include "lib/estimation/budget.h"
#include "lib/graph/groups.h"
#include "lib/sampling/sample_source.h"
#include "lib/selection/objective/rules.h"

namespace fairseed {

// Of some samples of one group, how many hold a seed.
struct Hits {
  int64_t hits = 0;
  int64_t samples = 0;

  double share() const {
    return samples > 0 ? std::min(static_cast<double>(hits) / samples, 1.0) : 0;
  }
};

// Which samples are to be forward samples (lib/sampling/samples.h).
struct ForwardPlan {
  std::vector<NodeId> shortlist;  // Ascending. It holds the required seeds, and no one excluded.
  std::vector<bool> groups;
  std::vector<double> dispersions;  // As SamplePool::dispersion.
  double worlds_per_sample = 0;     // To tell each of those groups as much as one reverse sample.
};

// How many samples each group starts with. They are drawn whatever the budget, as one sample may
// cover most of the graph.
inline constexpr int64_t kFirstSamples = 16;

class SamplePool {
 public:
  static constexpr size_t kMaxEntries = size_t{1} << 29;  // At 4 bytes each, 2 GiB.

  // `source` must outlive the pool. The groups that do not steer count only toward the total, and
  // get fewer samples. Under a budget, rules().k is no more than that can pay for.
  SamplePool(const SampleSource& source, SeedRules rules, uint64_t stream);
  // With independent roots, and with these portions for the groups.
  SamplePool(const SampleSource& source, SeedRules rules, uint64_t stream,
             std::vector<double> portions);

  // Samples on all threads until each group has its portion of `per_group`. If it fails, the pool
  // stays as it was: RESOURCE_EXHAUSTED beyond kMaxEntries, DEADLINE_EXCEEDED past the time limit.
  absl::Status Grow(int64_t per_group, const Control& control);

  // Makes `node`, who is in some sample, a required seed, and cuts short the samples that hold
  // them.
  void Require(NodeId node);

  // For a search on the same samples, within less.
  void SetBudget(int64_t budget) { rules_.budget = budget; }

  // From now on only these people, ascending, can be seeds, and new samples keep no one else. They
  // must hold the required seeds, and no one excluded.
  void KeepOnly(std::vector<NodeId> people) { only_ = std::move(people); }
  const std::vector<NodeId>& only() const { return only_; }  // Empty if anyone can.

  // Replaces the samples of the plan's groups by forward ones that tell as much as `per_group`.
  // It keeps only the shortlist, and fails as Grow does.
  absl::Status TurnForward(ForwardPlan plan, int64_t per_group, const Control& control);
  const std::optional<ForwardPlan>& forward() const { return forward_; }
  bool all_forward() const { return forward_ && std::ranges::count(forward_->groups, false) == 0; }

  // The share of each group that had heard already. Their samples are empty, and count as hits.
  const std::vector<double>& reached_before() const { return reached_before_; }
  int64_t SureHits(size_t group, int64_t samples) const {
    return std::llround(reached_before_[group] * samples);
  }

  // For each group, in the blocks from `first_block` on.
  std::vector<Hits> CountHits(std::span<const NodeId> seeds, size_t first_block = 0) const;

  std::vector<double> ReachOf(std::span<const NodeId> seeds, size_t first_block = 0) const;
  // Of a group's estimated reach, on all its samples, if the true one is this.
  double Variance(size_t group, double reach) const {
    const double smoothed = (reach * count(group) + 1) / (count(group) + 2);
    return smoothed * (1 - smoothed) * dispersion(group) / count(group);
  }

  const SampleSource& source() const { return source_; }
  const Groups& groups() const { return groups_; }
  uint64_t stream() const { return stream_; }
  const SeedRules& rules() const { return rules_; }
  const std::vector<SampleBlock>& blocks() const { return blocks_; }
  // How many samples the group gets for each of `per_group`; 1 on average over those that steer.
  double Portion(size_t group) const { return portions_[group]; }
  int64_t count(size_t group) const { return counts_[group]; }
  // How many of the group's samples tell as much as one independent sample.
  double dispersion(size_t group) const {
    return IsForward(group) ? forward_->dispersions[group] : 1;
  }
  int64_t samples() const;                     // Those that are listed.
  size_t entries() const { return entries_; }  // The sizes of all samples, added up.
  int64_t visits() const { return visits_; }   // What it would cost to draw them now.
  double work() const { return WorkOf(visits_, samples()); }
  // How many times larger it may become, within some 256 MiB for its entries and as much for the
  // samples of a Coverage.
  double Headroom() const { return 0x1p26 / std::max<double>(entries_ + 1, 4.0 * samples()); }

 private:
  bool IsForward(size_t group) const { return forward_ && forward_->groups[group]; }
  Worlds WorldsFor(const ForwardPlan& plan, int64_t per_group) const;
  int64_t SamplesFor(size_t group, int64_t per_group) const;
  void Append(Samples samples);
  absl::Status GrowInReverse(int64_t per_group, const Control& control);

  const SampleSource& source_;
  const Groups& groups_;
  SeedRules rules_;
  uint64_t stream_;
  Roots roots_ = Roots::kEven;
  std::vector<double> portions_;
  std::vector<int64_t> counts_;
  std::vector<double> reached_before_;
  std::vector<SampleBlock> blocks_;
  size_t entries_ = 0;
  int64_t visits_ = 0;
  std::vector<NodeId> only_;
  std::optional<ForwardPlan> forward_;
  int64_t worlds_ = 0;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SEARCH_SAMPLE_POOL_H_
