#include "lib/diffusion/tally.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "lib/base/parallel.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/diffusion/walker.h"
#include "tbb/enumerable_thread_specific.h"

namespace fairseed {
namespace {

// One thread's share of the work.
class Counter {
 public:
  Counter(const Network& network, const Groups& groups, std::span<const NodeId> seeds, bool by_seed)
      : network_(network), groups_(groups), seeds_(seeds), walker_(network) {
    tally_.groups.resize(groups.size());
    if (by_seed) tally_.sole_hits.resize(seeds.size() * groups.size());
  }

  void Cascade(uint64_t key) {
    std::span<const NodeId> start = seeds_;
    if (!network_.acceptance.empty()) {
      accepted_.clear();
      std::ranges::copy_if(seeds_, std::back_inserter(accepted_),
                           [&](NodeId seed) { return network_.Accepts(seed, key); });
      start = accepted_;
    }
    const std::span<const NodeId> reached = walker_.Spread(start, key);
    std::fill_n(counts_.begin(), groups_.size(), 0);
    for (const std::vector<GroupId>& group_of : groups_.partitions) {
      if (!groups_.weights.empty()) {
        for (const NodeId node : reached) counts_[group_of[node]] += groups_.weights[node];
      } else if (groups_.size() == 1 && groups_.people == group_of.size()) {
        counts_[0] = reached.size();
      } else {
        for (const NodeId node : reached) ++counts_[group_of[node]];
      }
    }
    ++tally_.samples;
    tally_.visits += reached.size();
    uint64_t sum = 0;
    for (size_t group = 0; group < groups_.size(); ++group) {
      tally_.groups[group].Add(counts_[group]);
      sum += counts_[group];
    }
    tally_.total.Add(sum / groups_.partitions.size());
    if (steering_.size() > 1) CountGap();
  }

  void Reverse(const std::vector<bool>& is_seed, uint64_t key) {
    Random random(key);
    std::array<NodeId, 2> room{};
    const std::span<NodeId> wanted = std::span(room).first(tally_.sole_hits.empty() ? 1 : 2);
    ++tally_.samples;
    for (size_t group = 0; group < groups_.size(); ++group) {
      const NodeId root = groups_[group].MemberAt(random.Below(groups_[group].weight()));
      const std::span<NodeId> found = walker_.FindSeeds(root, random.Next(), is_seed, wanted);
      tally_.groups[group].Add(found.empty() ? 0 : 1);
      tally_.visits += walker_.visited();
      if (wanted.size() == 2 && found.size() == 1) {
        const auto seed = std::ranges::lower_bound(seeds_, found[0]) - seeds_.begin();
        ++tally_.sole_hits[seed * groups_.size() + group];
      }
    }
  }

  Tally Finish() {
    for (size_t bin = 0; bin < gaps_.size(); ++bin) {
      if (gaps_[bin] > 0) tally_.gaps[static_cast<int>(bin)] = gaps_[bin];
    }
    return std::move(tally_);
  }

 private:
  void CountGap() {
    double least = 1;
    double most = 0;
    for (const size_t group : steering_) {
      const double share = static_cast<double>(counts_[group]) / groups_[group].weight();
      least = std::min(least, share);
      most = std::max(most, share);
    }
    const auto bin = static_cast<size_t>((most - least) * (2 * Tally::kGapBins) + 1) / 2;
    if (bin >= gaps_.size()) gaps_.resize(bin + 1);
    ++gaps_[bin];
  }

  const Network& network_;
  const Groups& groups_;
  const std::vector<size_t> steering_ = groups_.Steering();
  std::span<const NodeId> seeds_;
  Walker walker_;
  std::vector<NodeId> accepted_;
  std::array<uint32_t, Groups::kOutside + 1> counts_{};
  std::vector<uint32_t> gaps_;
  Tally tally_;
};

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  const auto add = [](Moments& to, const Moments& from) {
    to.sum += from.sum;
    to.squares += from.squares;
  };
  samples += other.samples;
  add(total, other.total);
  visits += other.visits;
  for (const auto& [bin, cascades] : other.gaps) gaps[bin] += cascades;
  sole_hits.resize(std::max(sole_hits.size(), other.sole_hits.size()));
  for (size_t i = 0; i < other.sole_hits.size(); ++i) sole_hits[i] += other.sole_hits[i];
  groups.resize(std::max(groups.size(), other.groups.size()));
  for (size_t group = 0; group < other.groups.size(); ++group) {
    add(groups[group], other.groups[group]);
  }
  return *this;
}

absl::StatusOr<Tally> RunSamples(const Network& network, const Groups& groups,
                                 std::span<const NodeId> seeds, const SampleRange& range,
                                 const Control& control) {
  std::vector<bool> is_seed(network.num_nodes());
  for (const NodeId seed : seeds) is_seed[seed] = true;
  tbb::enumerable_thread_specific<Counter> counters(
      [&] { return Counter(network, groups, seeds, range.by_seed); });
  ParallelRanges(range.end - range.begin, [&](int64_t begin, int64_t end) {
    Counter& counter = counters.local();
    for (int64_t i = range.begin + begin; i < range.begin + end && !control.stopped(); ++i) {
      if (range.flow == Flow::kForward) {
        counter.Cascade(SubKey(range.stream, i));
      } else {
        counter.Reverse(is_seed, SubKey(range.stream, i));
      }
    }
  });
  FS_RETURN_IF_ERROR(control.Check());
  Tally tally{.groups = std::vector<Moments>(groups.size())};
  for (Counter& counter : counters) tally += counter.Finish();
  return tally;
}

}  // namespace fairseed
