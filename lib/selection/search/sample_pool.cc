#include "lib/selection/search/sample_pool.h"

#include <algorithm>
#include <cmath>

#include "lib/base/parallel.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"

namespace fairseed {

namespace {

// To measure a group takes about as many hits as to tell this many of its seeds from the next best.
// Beyond that, its samples rise with its likely share of the seeds.
std::vector<double> PortionsFor(const Groups& groups, size_t k) {
  constexpr double kSeedsThatFit = 72;
  const auto share = [&](size_t g) { return 1.0 * groups[g].weight() / groups.weight; };
  const auto need = [&](size_t g) { return std::max(kSeedsThatFit, k * share(g)); };
  const std::vector<size_t> steering = groups.Steering();
  double sum = 0;
  for (const size_t g : steering) sum += need(g);
  std::vector<double> portions(groups.size());
  for (size_t g = 0; g < groups.size(); ++g)
    portions[g] = groups[g].steers ? need(g) * steering.size() / sum : share(g);
  return portions;
}

// The most seeds that the rules allow, and at least 1.
size_t MostSeeds(const SeedRules& rules) {
  if (!rules.has_budget()) return rules.k;
  std::vector<int64_t> costs;
  for (const NodeId node : FreeChoices(rules.costs.size(), rules))
    costs.push_back(rules.Cost(node));
  const auto end = costs.begin() + std::min(rules.k - rules.required.size(), costs.size());
  std::ranges::nth_element(costs, end);
  std::sort(costs.begin(), end);
  int64_t money = rules.budget - rules.Cost(rules.required);
  const auto unpaid =
      std::find_if(costs.begin(), end, [&](int64_t cost) { return (money -= cost) < 0; });
  return std::max<size_t>(rules.required.size() + (unpaid - costs.begin()), 1);
}

}  // namespace

SamplePool::SamplePool(const SampleSource& source, SeedRules rules, uint64_t stream)
    : source_(source),
      groups_(source.groups()),
      rules_(std::move(rules)),
      stream_(stream),
      counts_(groups_.size()),
      reached_before_(groups_.SharesOf(rules_.reached)) {
  rules_.k = MostSeeds(rules_);
  portions_ = PortionsFor(groups_, rules_.k);
}

SamplePool::SamplePool(const SampleSource& source, SeedRules rules, uint64_t stream,
                       std::vector<double> portions)
    : SamplePool(source, std::move(rules), stream) {
  roots_ = Roots::kIndependent;
  portions_ = std::move(portions);
}

int64_t SamplePool::SamplesFor(size_t group, int64_t per_group) const {
  const auto round = static_cast<int64_t>(groups_[group].weight());
  const auto wanted = static_cast<int64_t>(std::ceil(per_group * Portion(group)));
  if (roots_ == Roots::kIndependent) return std::max<int64_t>(wanted, 1);
  // Whole rounds have the least variance, once they cost little of what was asked for.
  return wanted < kFirstSamples * round ? wanted : wanted / round * round;
}

absl::Status SamplePool::Grow(int64_t per_group, const Control& control) {
  if (!forward_) return GrowInReverse(per_group, control);
  const Worlds worlds = WorldsFor(*forward_, per_group);
  FS_ASSIGN_OR_RETURN(Samples more, source_.DrawForward(worlds, forward_->groups, control));
  FS_RETURN_IF_ERROR(GrowInReverse(per_group, control));
  worlds_ = worlds.end;
  Append(std::move(more));
  return absl::OkStatus();
}

absl::Status SamplePool::TurnForward(ForwardPlan plan, int64_t per_group, const Control& control) {
  const Worlds worlds = WorldsFor(plan, per_group);
  FS_ASSIGN_OR_RETURN(Samples first, source_.DrawForward(worlds, plan.groups, control));
  worlds_ = worlds.end;
  only_ = plan.shortlist;
  forward_ = std::move(plan);
  const double visits_each = 1.0 * visits_ / std::max<int64_t>(samples(), 1);
  std::erase_if(blocks_, [&](const SampleBlock& block) { return IsForward(block.group); });
  entries_ = 0;
  for (const SampleBlock& block : blocks_) entries_ += block.nodes.size();
  for (size_t group = 0; group < groups_.size(); ++group) {
    if (IsForward(group)) counts_[group] = 0;
  }
  visits_ = static_cast<int64_t>(visits_each * samples());
  Append(std::move(first));
  return absl::OkStatus();
}

Worlds SamplePool::WorldsFor(const ForwardPlan& plan, int64_t per_group) const {
  const auto needed = static_cast<int64_t>(std::ceil(per_group * plan.worlds_per_sample));
  const uint64_t stream = SubKey(stream_, kMaxGroups);  // No group has this one.
  return {plan.shortlist, stream, worlds_, std::max(needed, worlds_ + 1)};
}

void SamplePool::Append(Samples samples) {
  visits_ += samples.visits;
  for (SampleBlock& block : samples.blocks) {
    counts_[block.group] += std::ssize(block) + block.unlisted;
    entries_ += block.nodes.size();
    blocks_.push_back(std::move(block));
  }
}

absl::Status SamplePool::GrowInReverse(int64_t per_group, const Control& control) {
  ReverseRequest request{.stream = stream_,
                         .roots = roots_,
                         .required = rules_.required,
                         .excluded = rules_.excluded,
                         .max_entries = kMaxEntries - std::min(entries_, kMaxEntries)};
  if (!only_.empty()) request.excluded.assign(groups_.num_nodes(), true);
  for (const NodeId node : only_) request.excluded[node] = false;
  for (size_t group = 0; group < groups_.size(); ++group) {
    if (IsForward(group)) continue;
    const int64_t target = SamplesFor(group, per_group);
    // Several ranges for each thread, where there are samples enough.
    constexpr int64_t kRanges = 16;
    const int64_t ranges = std::max<int64_t>(kRanges / groups_.size(), 2);
    const int64_t step =
        std::min((target - counts_[group]) / ranges + 1, ReverseRequest::Range::kMaxSize);
    for (int64_t begin = counts_[group]; begin < target; begin += step)
      request.ranges.push_back(
          {static_cast<GroupId>(group), begin, std::min(begin + step, target)});
  }
  if (request.ranges.empty()) return absl::OkStatus();
  FS_ASSIGN_OR_RETURN(Samples more, source_.DrawReverse(request, control));
  Append(std::move(more));
  return absl::OkStatus();
}

void SamplePool::Require(NodeId node) {
  rules_.required.insert(std::ranges::upper_bound(rules_.required, node), node);
  const double visits_each = static_cast<double>(visits_) / std::exchange(entries_, 0);
  for (SampleBlock& block : blocks_) {
    SampleBlock cut{.group = block.group};
    for (size_t i = 0; i < block.size(); ++i) {
      const auto kept =
          std::ranges::count(block[i], node) > 0 ? std::span<const NodeId>(&node, 1) : block[i];
      cut.nodes.insert(cut.nodes.end(), kept.begin(), kept.end());
      cut.offsets.push_back(cut.nodes.size());
    }
    block = std::move(cut);
    entries_ += block.nodes.size();
  }
  visits_ = static_cast<int64_t>(visits_each * entries_);
}

std::vector<Hits> SamplePool::CountHits(std::span<const NodeId> seeds, size_t first_block) const {
  std::vector<uint8_t> is_seed(groups_.num_nodes());
  for (const NodeId seed : seeds) is_seed[seed] = 1;
  std::vector<int64_t> by_block(blocks_.size());
  ParallelFor(blocks_.size() - first_block, [&](size_t offset) {
    const size_t index = first_block + offset;
    const SampleBlock& block = blocks_[index];
    std::vector<uint32_t> seeds_before(block.nodes.size() + 1);
    for (uint32_t i = 0, met = 0; i < block.nodes.size(); ++i)
      seeds_before[i + 1] = met += is_seed[block.nodes[i]];
    int64_t hits = 0;
    for (size_t i = 0; i < block.size(); ++i)
      hits += seeds_before[block.offsets[i + 1]] > seeds_before[block.offsets[i]];
    for (const auto& [node, count] : block.singles) hits += is_seed[node] * int64_t{count};
    by_block[index] = hits;
  });
  std::vector<Hits> result(groups_.size());
  for (size_t index = first_block; index < blocks_.size(); ++index) {
    result[blocks_[index].group].hits += by_block[index];
    result[blocks_[index].group].samples += std::ssize(blocks_[index]) + blocks_[index].unlisted;
  }
  for (size_t g = 0; g < result.size(); ++g) result[g].hits += SureHits(g, result[g].samples);
  return result;
}

std::vector<double> SamplePool::ReachOf(std::span<const NodeId> seeds, size_t first_block) const {
  std::vector<double> reach;
  for (const Hits& hits : CountHits(seeds, first_block)) reach.push_back(hits.share());
  return reach;
}

int64_t SamplePool::samples() const {
  int64_t listed = 0;
  for (const SampleBlock& block : blocks_) listed += std::ssize(block);
  return listed;
}

}  // namespace fairseed
