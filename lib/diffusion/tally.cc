#include "lib/diffusion/tally.h"

#include <algorithm>

#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/diffusion/walker.h"
#include "tbb/blocked_range.h"
#include "tbb/enumerable_thread_specific.h"
#include "tbb/parallel_for.h"

namespace fairseed {
namespace {

// One thread's share of the work.
class Counter {
 public:
  Counter(const Network& network, const Groups& groups)
      : groups_(groups), walker_(network), counts_(groups.size()) {
    tally_.groups.resize(groups.size());
  }

  void Cascade(std::span<const NodeId> seeds, uint64_t key) {
    const std::span<const NodeId> reached = walker_.Spread(seeds, key);
    std::ranges::fill(counts_, 0);
    if (groups_.size() == 1) {
      counts_[0] = reached.size();
    } else {
      for (const std::vector<GroupId>& group_of : groups_.partitions) {
        for (const NodeId node : reached) ++counts_[group_of[node]];
      }
    }
    Record(reached.size());
  }

  void Reverse(const std::vector<bool>& is_seed, uint64_t key) {
    Random random(key);
    uint64_t visits = 0;
    for (size_t group = 0; group < groups_.size(); ++group) {
      const std::vector<NodeId>& members = groups_[group].members;
      const NodeId root = members[random.Below(members.size())];
      counts_[group] = walker_.Finds(root, random.Next(), is_seed);
      visits += walker_.visited();
    }
    Record(visits);
  }

  const Tally& tally() const { return tally_; }

 private:
  void Record(uint64_t visits) {
    ++tally_.samples;
    tally_.visits.Add(visits);
    for (size_t group = 0; group < counts_.size(); ++group)
      tally_.groups[group].Add(counts_[group]);
  }

  const Groups& groups_;
  Walker walker_;
  std::vector<uint32_t> counts_;
  Tally tally_;
};

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  const auto add = [](Moments& to, const Moments& from) {
    to.sum += from.sum;
    to.squares += from.squares;
  };
  samples += other.samples;
  add(visits, other.visits);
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
  tbb::enumerable_thread_specific<Counter> counters([&] { return Counter(network, groups); });
  tbb::parallel_for(tbb::blocked_range<int64_t>(range.begin, range.end), [&](const auto& part) {
    Counter& counter = counters.local();
    for (int64_t i = part.begin(); i < part.end() && !control.stopped(); ++i) {
      if (range.flow == Flow::kForward) {
        counter.Cascade(seeds, SubKey(range.stream, i));
      } else {
        counter.Reverse(is_seed, SubKey(range.stream, i));
      }
    }
  });
  FS_RETURN_IF_ERROR(control.Check());
  Tally tally{.groups = std::vector<Moments>(groups.size())};
  for (const Counter& counter : counters) tally += counter.tally();
  return tally;
}

}  // namespace fairseed
