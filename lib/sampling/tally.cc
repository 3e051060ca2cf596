#include "lib/sampling/tally.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "lib/base/parallel.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/sampling/sample_source.h"
#include "lib/sampling/traced_cascade.h"
#include "lib/sampling/walk_batch.h"
#include "lib/sampling/walker.h"

namespace fairseed {
namespace {

// A bin is the leading bits of a float: its exponent and nine bits of its mantissa.
constexpr int kBitsBelowABin = 14;
constexpr uint32_t kBitsOfOne = std::bit_cast<uint32_t>(1.0F) >> kBitsBelowABin;
constexpr int kBinOfZero = 32 * 512;  // For all gaps below 2^-32, less than one person's weight.

// One thread's share of the cascades.
class CascadeCounter {
 public:
  CascadeCounter(const Network& network, const Groups& groups, std::span<const NodeId> seeds,
                 const std::optional<Opening>& opening, Detail detail)
      : network_(network),
        groups_(groups),
        seeds_(seeds),
        opening_(opening),
        detail_(detail),
        hits_(detail.by_person ? network.num_nodes() : 0) {
    if (detail.any()) {
      traced_.emplace(network, seeds);
    } else if (network.skips()) {
      batch_.emplace(network, no_seeds_);
    } else {
      walker_.emplace(network);
    }
    if (detail.by_seed)
      tally_.sole_hits.resize(seeds.size() * (detail.in_groups ? groups.size() : 1));
    if (detail.by_draw) tally_.draw_hits.resize(kPosteriorDraws * (groups.size() + 1));
    if (detail.by_time) tally_.time_hits.resize(kCurveSeconds.size() + 1);
    if (detail.singly) tally_.single.resize(groups.size() + 2);
    tally_.groups.resize(groups.size());
    Count(network.options.reached);
    before_ = std::exchange(counts_, {});
    Count(seeds);
    if (network.accept_widths.empty())
      of_seeds_.assign(counts_.begin(), counts_.begin() + groups.size());
  }

  void Run(uint64_t stream, int64_t begin, int64_t end, const Control& control) {
    for (int64_t i = begin; i < end && !control.stopped();) {
      if (batch_) {
        i += CountBatch(batch_->RunCascades(seeds_, opening_, stream, i, end));
      } else if (traced_) {
        Trace(stream, i++);
      } else {
        Cascade(SubKey(stream, i++));
      }
    }
  }

  Tally Finish() {
    for (size_t bin = 0; bin < gaps_.size(); ++bin) {
      if (gaps_[bin] > 0) tally_.gaps[static_cast<int>(bin)] = gaps_[bin];
    }
    for (NodeId node = 0; node < hits_.size(); ++node) {
      if (hits_[node] > 0) tally_.person_hits.emplace_back(node, hits_[node]);
    }
    for (std::vector<uint32_t>& list : tally_.single) std::ranges::sort(list);
    return std::move(tally_);
  }

 private:
  // Adds to counts_.
  void Count(std::span<const NodeId> people) {
    if (groups_.inferred()) {
      for (const NodeId node : people)
        groups_.ForEachShare(node,
                             [&](GroupId group, uint32_t weight) { counts_[group] += weight; });
      return;
    }
    for (const std::vector<GroupId>& group_of : groups_.partitions) {
      if (!groups_.weights.empty()) {
        for (const NodeId node : people) counts_[group_of[node]] += groups_.weights[node];
      } else if (groups_.size() > 2 || groups_.partitions.size() > 1 ||
                 groups_.people != group_of.size()) {
        for (const NodeId node : people) ++counts_[group_of[node]];
      } else {  // Everyone is in group 0 or 1.
        uint32_t second = 0;
        for (const NodeId node : people.first(groups_.size() == 2 ? people.size() : 0))
          second += group_of[node];
        counts_[0] += people.size() - second;
        counts_[1] += second;
      }
    }
  }

  void Cascade(uint64_t key) {
    std::span<const NodeId> start = seeds_;
    if (!network_.accept_widths.empty()) {
      accepted_.clear();
      std::ranges::copy_if(seeds_, std::back_inserter(accepted_),
                           [&](NodeId seed) { return network_.Accepts(seed, key); });
      start = accepted_;
    }
    const std::span<const NodeId> reached =
        opening_ ? walker_->Spread(start, *opening_, key) : walker_->Spread(start, key);
    for (size_t group = 0; group < groups_.size(); ++group)
      counts_[group] = of_seeds_.empty() ? 0 : of_seeds_[group];
    Count(reached.subspan(of_seeds_.empty() ? 0 : seeds_.size()));
    tally_.visits += reached.size();
    Record();
  }

  void Trace(uint64_t stream, int64_t number) {
    const size_t index = number % kPosteriorDraws;
    std::optional<PosteriorDraw> draw;
    if (detail_.by_draw && network_.posterior)
      draw.emplace(*network_.posterior, SubKey(~stream, index));
    if (detail_.own_draws && network_.posterior)
      draw.emplace(*network_.posterior, SubKey(~stream, number), /*of_one_item=*/true);
    const std::span<const NodeId> reached =
        traced_->Run(SubKey(stream, number), draw ? &*draw : nullptr);
    std::fill_n(counts_.begin(), groups_.size(), 0);
    Count(reached);
    tally_.visits += reached.size();
    Record();
    for (const NodeId node : reached.first(detail_.by_person ? reached.size() : 0)) ++hits_[node];
    if (detail_.by_seed) CountSoleHits(reached, traced_->SoleSeeds());
    if (detail_.by_time && network_.posterior) CountArrivals(reached, traced_->Arrivals());
    if (!detail_.by_draw) return;
    int64_t* sums = &tally_.draw_hits[index * (groups_.size() + 1)];
    for (size_t group = 0; group < groups_.size(); ++group) sums[group] += counts_[group];
    ++sums[groups_.size()];
  }

  void CountArrivals(std::span<const NodeId> people, std::span<const float> times) {
    for (size_t i = 0; i < people.size(); ++i) {
      if (groups_.partitions[0][people[i]] == Groups::kOutside) continue;
      const auto* const until = std::ranges::lower_bound(kCurveSeconds, times[i] / 1e6);
      tally_.time_hits[until - kCurveSeconds.begin()] += groups_.WeightOf(people[i]);
    }
    tally_.time_hits[0] +=
        std::reduce(before_.begin(), before_.begin() + groups_.size(), int64_t{0}) /
        std::ssize(groups_.partitions);
  }

  void CountSoleHits(std::span<const NodeId> people, std::span<const uint32_t> seeds) {
    for (size_t i = 0; i < people.size(); ++i) {
      if (seeds[i] == TracedCascade::kSeveral) continue;
      if (detail_.in_groups) {
        groups_.ForEachShare(people[i], [&](GroupId group, uint32_t weight) {
          tally_.sole_hits[seeds[i] * groups_.size() + group] += weight;
        });
      } else if (groups_.partitions[0][people[i]] != Groups::kOutside) {
        tally_.sole_hits[seeds[i]] += groups_.WeightOf(people[i]);
      }
    }
  }

  size_t CountBatch(size_t cascades) {
    const size_t outside = groups_.size();
    by_cascade_.assign(cascades * (outside + 1), 0);
    if (groups_.inferred()) {
      for (const WalkBatch::Visit& visit : batch_->visits()) {
        groups_.ForEachShare(visit.node, [&](GroupId group, uint32_t weight) {
          by_cascade_[group * cascades + visit.walk] += weight;
        });
      }
    } else {
      for (const std::vector<GroupId>& group_of : groups_.partitions) {
        for (const auto [node, walk] : batch_->visits())
          by_cascade_[std::min<size_t>(group_of[node], outside) * cascades + walk] +=
              groups_.WeightOf(node);
      }
    }
    tally_.visits += batch_->visits().size() + (opening_ ? cascades * seeds_.size() : 0);
    for (size_t walk = 0; walk < cascades; ++walk) {
      for (size_t group = 0; group < groups_.size(); ++group)
        counts_[group] = by_cascade_[group * cascades + walk] + (opening_ ? of_seeds_[group] : 0);
      Record();
    }
    return cascades;
  }

  // Adds counts_ to the tally, as one cascade.
  void Record() {
    ++tally_.samples;
    uint64_t sum = 0;
    for (size_t group = 0; group < groups_.size(); ++group) {
      tally_.groups[group].Add(counts_[group] += before_[group]);
      sum += counts_[group];
    }
    tally_.total.Add(sum / groups_.partitions.size());
    if (steering_.size() > 1) CountGap();
    if (!detail_.singly) return;
    for (size_t group = 0; group < groups_.size(); ++group)
      tally_.single[group].push_back(counts_[group]);
    tally_.single[groups_.size()].push_back(sum / groups_.partitions.size());
    const auto [least, most] = Extremes();
    tally_.single.back().push_back(std::lround(Tally::kRatioUnits * (most > 0 ? least / most : 1)));
  }

  // The least and the highest share of the steering groups.
  std::pair<double, double> Extremes() const {
    double least = 1;
    double most = 0;
    for (const size_t group : steering_) {
      const double share = static_cast<double>(counts_[group]) / groups_[group].weight();
      least = std::min(least, share);
      most = std::max(most, share);
    }
    return {least, most};
  }

  void CountGap() {
    const auto [least, most] = Extremes();
    const auto bin = static_cast<size_t>(GapBin(most - least));
    if (bin >= gaps_.size()) gaps_.resize(bin + 1);
    ++gaps_[bin];
  }

  const Network& network_;
  const Groups& groups_;
  const std::vector<size_t> steering_ = groups_.Steering();
  std::span<const NodeId> seeds_;
  const std::optional<Opening>& opening_;
  const Detail detail_;
  std::vector<uint32_t> hits_;  // By node, if they are to be counted.
  const std::vector<bool> no_seeds_;
  std::optional<Walker> walker_;  // One of these three is set.
  std::optional<TracedCascade> traced_;
  std::optional<WalkBatch> batch_;
  std::vector<uint32_t> by_cascade_;  // [group, or outside][cascade of the batch]
  std::vector<uint32_t> of_seeds_;    // By group, if every cascade has them all.
  std::vector<NodeId> accepted_;
  std::array<uint32_t, Groups::kOutside + 1> counts_{};
  std::array<uint32_t, Groups::kOutside + 1> before_{};  // Of those who had heard already.
  std::vector<uint32_t> gaps_;
  Tally tally_;
};

// One thread's share of the reverse samples.
class ReverseCounter {
 public:
  ReverseCounter(const Network& network, const Groups& groups, const std::vector<bool>& is_seed)
      : network_(network), groups_(groups), walks_(network, is_seed) {
    tally_.groups.resize(groups.size());
  }

  void Run(uint64_t stream, int64_t begin, int64_t end, const Control& control) {
    tally_.samples += end - begin;
    for (size_t group = 0; group < groups_.size(); ++group) {
      for (int64_t i = begin; i < end && !control.stopped(); i += WalkBatch::kWidth) {
        std::array<WalkBatch::Start, WalkBatch::kWidth> starts;
        const size_t count = std::min<int64_t>(starts.size(), end - i);
        DrawRoots(groups_, group, Roots::kIndependent, stream, i, std::span(starts).first(count));
        for (size_t done = 0; done < count && !control.stopped();) {
          const auto rest = std::span(starts).subspan(done, count - done);
          done += Count(group, rest.first(walks_.Run(rest)));
        }
      }
    }
  }

  Tally Finish() { return std::move(tally_); }

 private:
  size_t Count(size_t group, std::span<const WalkBatch::Start> starts) {
    const size_t walks = starts.size();
    tally_.visits += walks_.visits().size();
    for (size_t walk = 0; walk < walks; ++walk)
      tally_.groups[group].Add(walks_.found(walk) || network_.WasReached(starts[walk].root) ? 1
                                                                                            : 0);
    return walks;
  }

  const Network& network_;
  const Groups& groups_;
  WalkBatch walks_;
  Tally tally_;
};

template <typename Counter>
absl::StatusOr<Tally> RunOnAllThreads(PerThread<Counter> counters, size_t groups,
                                      const SampleRange& range, const Control& control) {
  using Clock = std::chrono::steady_clock;
  // In reverse, whole batches go to a thread.
  const int64_t unit = range.flow == Flow::kForward ? 1 : WalkBatch::kWidth;
  const auto start = Clock::now();
  int64_t units =
      control.has_time_limit() ? std::max<int64_t>(16 / unit, 1) : range.end - range.begin;
  for (int64_t first = range.begin; first < range.end && !control.stopped();) {
    const int64_t last = std::min(first + units * unit, range.end);
    ParallelRanges((last - first + unit - 1) / unit, [&](int64_t begin, int64_t end) {
      counters.local().Run(range.stream, first + begin * unit, std::min(first + end * unit, last),
                           control);
    });
    first = last;
    // As many as the pace so far fits into the time that is left, but it is trusted only so far.
    const auto now = Clock::now();
    const double times = std::chrono::duration<double>(control.time_limit - now) / (now - start);
    if (times < 0.02) break;
    units = 1 + static_cast<int64_t>(std::min(times, 8.0) * (first - range.begin) / unit);
  }
  FS_RETURN_IF_ERROR(control.Check());
  Tally tally{.groups = std::vector<Moments>(groups)};
  for (const auto& counter : counters.all()) tally += counter->Finish();
  return tally;
}

}  // namespace

void AddCounts(const NodeCounts& more, NodeCounts& sum) {
  NodeCounts all;
  std::ranges::merge(more, sum, std::back_inserter(all));
  sum.clear();
  for (const auto& [node, count] : all) {
    if (sum.empty() || sum.back().first != node) sum.emplace_back(node, 0);
    sum.back().second += count;
  }
}

int GapBin(double gap) {
  constexpr uint32_t kHalfABin = 1 << (kBitsBelowABin - 1);
  const uint32_t bits = std::bit_cast<uint32_t>(static_cast<float>(gap)) + kHalfABin;
  return std::min<int>(kBitsOfOne - (bits >> kBitsBelowABin), kBinOfZero);
}

double GapOfBin(int bin) {
  return bin == kBinOfZero ? 0 : std::bit_cast<float>((kBitsOfOne - bin) << kBitsBelowABin);
}

Tally& Tally::operator+=(const Tally& other) {
  const auto add = [](Moments& to, const Moments& from) {
    to.sum += from.sum;
    to.squares += from.squares;
  };
  samples += other.samples;
  add(total, other.total);
  visits += other.visits;
  for (const auto& [bin, cascades] : other.gaps) gaps[bin] += cascades;
  for (const auto sums : {&Tally::sole_hits, &Tally::draw_hits, &Tally::time_hits}) {
    (this->*sums).resize(std::max((this->*sums).size(), (other.*sums).size()));
    for (size_t i = 0; i < (other.*sums).size(); ++i) (this->*sums)[i] += (other.*sums)[i];
  }
  AddCounts(other.person_hits, person_hits);
  single.resize(std::max(single.size(), other.single.size()));
  for (size_t i = 0; i < other.single.size(); ++i) {
    std::vector<uint32_t>& list = single[i];
    const auto more = list.insert(list.end(), other.single[i].begin(), other.single[i].end());
    std::ranges::inplace_merge(list, more);
  }
  groups.resize(std::max(groups.size(), other.groups.size()));
  for (size_t group = 0; group < other.groups.size(); ++group) {
    add(groups[group], other.groups[group]);
  }
  return *this;
}

absl::StatusOr<Tally> LocalSource::Count(std::span<const NodeId> seeds, const SampleRange& range,
                                         const Control& control) const {
  FS_ASSIGN_OR_RETURN(const Network* arcs, network(range.flow));
  const auto run = [&](const auto& make) {
    return RunOnAllThreads(PerThread<decltype(make())>(make), groups().size(), range, control);
  };
  if (range.flow == Flow::kReverse) {
    std::vector<bool> is_seed(arcs->num_nodes());
    for (const NodeId seed : seeds) is_seed[seed] = true;
    return run([&] { return ReverseCounter(*arcs, groups(), is_seed); });
  }
  const std::optional<Opening> opening =
      range.detail.any() ? std::nullopt : OpeningFor(*arcs, seeds);
  return run([&] { return CascadeCounter(*arcs, groups(), seeds, opening, range.detail); });
}

}  // namespace fairseed
