#include "lib/learning/covariates.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "lib/base/parallel.h"

namespace fairseed {
namespace {

constexpr size_t kCommonLevels = 8;

// For the arcs in `rows` whose other end has fewer influencers: 0 if no one influences both ends,
// then 1, 2 to 3, 4 to 7 and so on. The other arcs have 0.
std::vector<uint8_t> CommonFromLargerEnd(const Adjacency& in, const Adjacency& rows,
                                         const Control& control) {
  constexpr size_t kMostLookedUp = 128;  // So that an arc's cost is bounded.
  std::vector<uint8_t> levels(rows.neighbors.size());
  PerThread<std::vector<bool>> all_marks([&] { return std::vector<bool>(in.num_nodes()); });
  ParallelRanges(in.num_nodes(), [&](size_t begin, size_t end) {
    std::vector<bool>& marks = all_marks.local();
    std::vector<ArcId> to_smaller;
    for (NodeId node = begin; node < end && !control.stopped(); ++node) {
      to_smaller.clear();
      for (ArcId arc = rows.offsets[node]; arc < rows.offsets[node + 1]; ++arc) {
        const NodeId other = rows.neighbors[arc];
        if (std::pair(in.degree(other), other) > std::pair(in.degree(node), node)) continue;
        to_smaller.push_back(arc);
        __builtin_prefetch(in[other].data());
      }
      if (to_smaller.empty()) continue;
      for (const NodeId source : in[node]) marks[source] = true;
      for (const ArcId arc : to_smaller) {
        const std::span<const NodeId> others = in[rows.neighbors[arc]];
        const size_t stride = 1 + others.size() / (kMostLookedUp + 1);
        size_t common = 0;
        for (size_t i = 0; i < others.size(); i += stride) common += marks[others[i]];
        levels[arc] = std::min<size_t>(std::bit_width(stride * common), kCommonLevels - 1);
      }
      for (const NodeId source : in[node]) marks[source] = false;
    }
  });
  return levels;
}

// The same for every arc of Graph::out().
std::vector<uint8_t> CommonNeighbors(const Graph& graph, const Control& control) {
  std::vector<uint8_t> levels = CommonFromLargerEnd(graph.in(), graph.out(), control);
  const std::vector<uint8_t> by_in_arc =
      graph.directed() ? CommonFromLargerEnd(graph.in(), graph.in(), control) : levels;
  graph.ForEachArc([&](ArcId out, ArcId in) { levels[out] |= by_in_arc[in]; });
  return levels;
}

constexpr size_t kColumnLevels = 5;  // Four quartiles, and blank.

std::vector<uint8_t> Quartiles(const AllArcs& arcs, const EdgeColumn& column) {
  std::vector<float> sample;
  for (size_t arc = 0; arc < column.values.size(); arc += 1 + column.values.size() / 10'000) {
    if (!std::isnan(column.values[arc])) sample.push_back(column.values[arc]);
  }
  std::ranges::sort(sample);
  std::vector<uint8_t> levels(arcs.graph().num_arcs());
  for (ArcId arc = 0; arc < levels.size() && !sample.empty(); ++arc) {
    const std::optional<ArcId> today = arcs.Today(arc);
    const float value = today ? column.values[*today] : NAN;
    if (std::isnan(value)) continue;
    levels[arc] = 1;
    for (const size_t cut : {1, 2, 3}) levels[arc] += value > sample[cut * sample.size() / 4];
  }
  return levels;
}

// Pearson's statistic for whether the share of exposures that were followed differs by level. Arcs
// that today's edge table lacks have no value, and would pass for a level.
double ChiSquare(const AllArcs& arcs, const LogEvidence::Counts& counts,
                 const std::vector<uint8_t>& levels) {
  std::array<CountAndExposure, kColumnLevels> by_level;
  CountAndExposure all{0, 1};
  for (ArcId arc = 0; arc < levels.size(); ++arc) {
    if (!arcs.Today(arc) || arcs.graph().history().IsReferred(arc)) continue;
    for (CountAndExposure* sum : {&all, &by_level[levels[arc]]})
      *sum += {counts.shares[arc], counts.exposures[arc]};
  }
  double statistic = 0;
  for (const CountAndExposure& level : by_level) {
    const double expected = level.exposure * all.count / all.exposure;
    if (expected > 0) statistic += (level.count - expected) * (level.count - expected) / expected;
  }
  return statistic;
}

void AddEdgeColumns(const AllArcs& arcs, std::span<const EdgeColumn* const> candidates,
                    const LogEvidence& evidence, const Control& control, Covariates& covariates) {
  constexpr double kSignificant = 18.5;  // At 0.001, with 4 degrees of freedom.
  if (candidates.empty()) return;
  const LogEvidence::Counts counts = evidence.CountByArc();
  std::vector<std::pair<double, const EdgeColumn*>> ranked;
  for (const EdgeColumn* column : candidates) {
    if (control.stopped()) return;
    const double statistic = ChiSquare(arcs, counts, Quartiles(arcs, *column));
    if (statistic > kSignificant) ranked.emplace_back(-statistic, column);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  ranked.resize(std::min<size_t>(ranked.size(), 2));
  for (const auto& [statistic, column] : ranked) {
    const std::vector<uint8_t> levels = Quartiles(arcs, *column);
    covariates.arcs.Add(kColumnLevels, [&](size_t arc) { return levels[arc]; });
    covariates.edge_columns.push_back(column->name);
  }
}

// Octaves of the degree, and steps of three octaves, which let rare degrees borrow from others.
void AddDegree(const Graph& graph, std::span<const NodeId> end_of_arc, Strata& people) {
  std::vector<uint32_t> degrees(graph.num_nodes());
  for (ArcId arc = 0; arc < graph.num_arcs(); ++arc)
    degrees[end_of_arc[arc]] += !graph.history().IsReferred(arc);
  for (const int octaves : {3, 1})
    people.Add(33, [&](size_t node) { return std::bit_width(degrees[node]) / octaves; });
}

}  // namespace

Covariates MakeCovariates(const AllArcs& arcs, const Groups& groups,
                          std::span<const EdgeColumn* const> candidates,
                          const LogEvidence& evidence, const Control& control) {
  const Graph& graph = arcs.graph();
  Covariates covariates{Strata(graph.num_nodes()), Strata(graph.num_nodes()),
                        Strata(graph.num_arcs())};
  const std::vector<NodeId>& targets = graph.out().neighbors;
  std::vector<NodeId> sources;
  sources.reserve(graph.num_arcs());
  for (NodeId node = 0; node < graph.num_nodes(); ++node)
    sources.insert(sources.end(), graph.out().degree(node), node);
  AddDegree(graph, sources, covariates.senders);
  AddDegree(graph, targets, covariates.receivers);

  const std::vector<uint8_t> common = CommonNeighbors(graph, control);
  covariates.arcs.Add(kCommonLevels, [&](size_t arc) { return common[arc]; });
  if (graph.directed()) covariates.arcs.Add(2, [&](size_t arc) { return evidence.IsOneWay(arc); });
  if (!graph.history().referred.empty())
    covariates.arcs.Add(2, [&](size_t arc) { return graph.history().IsReferred(arc); });
  AddEdgeColumns(arcs, candidates, evidence, control, covariates);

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
