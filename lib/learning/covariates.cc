#include "lib/learning/covariates.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "lib/base/parallel.h"

namespace fairseed {
namespace {

// Only this many of the source's neighbors are looked up, so that an arc's cost is bounded.
constexpr size_t kNeighborsLookedUp = 32;
constexpr size_t kCommonLevels = 8;

// By arc: 0 if its ends have no common neighbor, then 1, 2 to 3, 4 to 7 and so on.
std::vector<uint8_t> CommonNeighbors(const Graph& graph, const Control& control) {
  const Adjacency& in = graph.in();
  std::vector<uint8_t> levels(graph.num_arcs());
  PerThread<std::vector<bool>> all_marks([&] { return std::vector<bool>(graph.num_nodes()); });
  ParallelRanges(graph.num_nodes(), [&](size_t begin, size_t end) {
    std::vector<bool>& marks = all_marks.local();
    for (NodeId target = begin; target < end && !control.stopped(); ++target) {
      for (const NodeId source : in[target]) {
        marks[source] = true;
        __builtin_prefetch(in[source].data());
      }
      for (ArcId arc = in.offsets[target]; arc < in.offsets[target + 1]; ++arc) {
        const std::span<const NodeId> others = in[in.neighbors[arc]];
        const size_t step = (others.size() + kNeighborsLookedUp - 1) / kNeighborsLookedUp;
        size_t common = 0;
        if (others.size() <= 4 * kNeighborsLookedUp || in.degree(target) > kNeighborsLookedUp) {
          const size_t stride = others.size() <= 4 * kNeighborsLookedUp ? 1 : step;
          for (size_t i = 0; i < others.size(); i += stride) common += stride * marks[others[i]];
        } else {
          for (const NodeId own : in[target]) common += std::ranges::binary_search(others, own);
        }
        levels[arc] = std::min<size_t>(std::bit_width(common), kCommonLevels - 1);
      }
      for (const NodeId source : in[target]) marks[source] = false;
    }
  });
  return levels;
}

constexpr size_t kColumnLevels = 5;  // Four quartiles, and blank.

std::vector<uint8_t> Quartiles(const Graph& graph, const EdgeColumn& column) {
  std::vector<float> sample;
  for (size_t arc = 0; arc < graph.num_arcs(); arc += 1 + graph.num_arcs() / 10'000) {
    if (!std::isnan(column.values[arc])) sample.push_back(column.values[arc]);
  }
  std::ranges::sort(sample);
  std::vector<uint8_t> levels(graph.num_arcs());
  graph.ForEachArc([&](ArcId out, ArcId in) {
    const float value = column.values[out];
    if (std::isnan(value) || sample.empty()) return;
    levels[in] = 1;
    for (const size_t cut : {1, 2, 3}) levels[in] += value > sample[cut * sample.size() / 4];
  });
  return levels;
}

// Pearson's statistic for whether the share of exposures that were followed differs by level.
double ChiSquare(const Graph& graph, const LogEvidence& evidence,
                 const std::vector<uint8_t>& levels) {
  std::array<CountAndExposure, kColumnLevels> by_level;
  for (ArcId arc = 0; arc < levels.size(); ++arc)
    by_level[levels[arc]].exposure += evidence.unanswered[arc];
  evidence.ForEachPair(graph, [&](ArcId arc, uint8_t) {
    ++by_level[levels[arc]].count;
    ++by_level[levels[arc]].exposure;
  });
  double exposures = 1;
  for (const CountAndExposure& level : by_level) exposures += level.exposure;
  double statistic = 0;
  for (const auto& [count, exposure] : by_level) {
    const double expected = exposure * evidence.ranks.size() / exposures;
    if (expected > 0) statistic += (count - expected) * (count - expected) / expected;
  }
  return statistic;
}

void AddEdgeColumns(const Graph& graph, std::span<const EdgeColumn* const> candidates,
                    const LogEvidence& evidence, const Control& control, Covariates& covariates) {
  constexpr double kSignificant = 18.5;  // At 0.001, with 4 degrees of freedom.
  std::vector<std::pair<double, const EdgeColumn*>> ranked;
  for (const EdgeColumn* column : candidates) {
    if (control.stopped()) return;
    const double statistic = ChiSquare(graph, evidence, Quartiles(graph, *column));
    if (statistic > kSignificant) ranked.emplace_back(-statistic, column);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  ranked.resize(std::min<size_t>(ranked.size(), 2));
  for (const auto& [statistic, column] : ranked) {
    const std::vector<uint8_t> levels = Quartiles(graph, *column);
    covariates.arcs.Add(kColumnLevels, [&](size_t arc) { return levels[arc]; });
    covariates.edge_columns.push_back(column->name);
  }
}

// Octaves of the degree, and steps of three octaves, which let rare degrees borrow from others.
void AddDegree(const Adjacency& arcs, Strata& people) {
  for (const int octaves : {3, 1}) {
    people.Add(33, [&](size_t node) { return std::bit_width(arcs.degree(node)) / octaves; });
  }
}

}  // namespace

Covariates MakeCovariates(const Graph& graph, const Groups& groups,
                          std::span<const EdgeColumn* const> candidates,
                          const LogEvidence& evidence, const Control& control) {
  Covariates covariates{Strata(graph.num_nodes()), Strata(graph.num_nodes()),
                        Strata(graph.num_arcs())};
  AddDegree(graph.out(), covariates.senders);
  AddDegree(graph.in(), covariates.receivers);
  const std::vector<NodeId>& sources = graph.in().neighbors;
  std::vector<NodeId> targets;
  targets.reserve(graph.num_arcs());
  for (NodeId node = 0; node < graph.num_nodes(); ++node)
    targets.insert(targets.end(), graph.in().degree(node), node);

  const std::vector<uint8_t> common = CommonNeighbors(graph, control);
  covariates.arcs.Add(kCommonLevels, [&](size_t arc) { return common[arc]; });
  if (graph.directed()) covariates.arcs.Add(2, [&](size_t arc) { return evidence.one_way[arc]; });
  AddEdgeColumns(graph, candidates, evidence, control, covariates);

  // Each pair of a few groups has its own effect. Among many, most pairs would have no data.
  constexpr size_t kMostGroupsForPairs = 6;
  for (const std::vector<GroupId>& group_of : groups.partitions) {
    const auto [first, last] = std::ranges::minmax(group_of);
    const size_t count = last - first + 1;
    if (count == 1 || control.stopped()) continue;
    const auto level = [&](size_t node) { return group_of[node] - first; };
    covariates.senders.Add(count, level);
    covariates.receivers.Add(count, level);
    covariates.arcs.Add(2, [&](size_t arc) { return level(sources[arc]) == level(targets[arc]); });
    if (count < 3 || count > kMostGroupsForPairs) continue;
    covariates.arcs.Add(count * count, [&](size_t arc) {
      return level(sources[arc]) * count + level(targets[arc]);
    });
  }
  return covariates;
}

}  // namespace fairseed
