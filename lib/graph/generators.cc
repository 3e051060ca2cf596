#include "lib/graph/generators.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/graph/builder.h"
#include "lib/graph/groups.h"

namespace fairseed {
namespace {

// Group g is the people [bounds[g], bounds[g + 1]).
absl::StatusOr<std::vector<NodeId>> GroupBounds(const Population& population) {
  const auto& [nodes, shares, random_seed] = population;
  if (nodes < 2 || nodes > kMaxGeneratedNodes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the number of people is ", nodes, "; it must be 2 to ", kMaxGeneratedNodes));
  }
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (shares.empty() || shares.size() > kMaxGroups || !std::isfinite(sum) ||
      std::ranges::min(shares) <= 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the groups' shares must be 1 to ", kMaxGroups, " positive numbers"));
  }
  std::vector<NodeId> bounds = {0};
  double so_far = 0;
  for (const double share : shares) {
    so_far += share;
    bounds.push_back(std::llround(so_far / sum * nodes));
  }
  if (std::ranges::adjacent_find(bounds) != bounds.end()) {
    return absl::InvalidArgumentError("a group's share is too small to give it one person");
  }
  return bounds;
}

absl::Status CheckProbability(std::string_view name, double value) {
  if (value >= 0 && value <= 1) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(name, " is ", value, "; it must be 0 to 1"));
}

absl::Status CheckEdges(double edges) {
  if (edges <= kMaxGeneratedEdges) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("these settings give about ", std::llround(edges),
                                                 " edges; the limit is ", kMaxGeneratedEdges));
}

// A, ..., Z, AA, AB, ...
std::string GroupName(size_t group) {
  const char last = static_cast<char>('A' + group % 26);
  return group < 26 ? std::string(1, last) : GroupName(group / 26 - 1) + last;
}

std::vector<int32_t> GroupCodes(const std::vector<NodeId>& bounds) {
  std::vector<int32_t> codes;
  for (size_t g = 1; g < bounds.size(); ++g) codes.resize(bounds[g], static_cast<int32_t>(g - 1));
  return codes;
}

GraphBuilder People(std::vector<int32_t> codes, size_t num_groups) {
  GraphBuilder builder(Direction::kUndirected);
  for (size_t node = 0; node < codes.size(); ++node) builder.people().Intern(absl::StrCat(node));
  Attribute attribute{.name = "group", .codes = std::move(codes)};
  for (size_t g = 0; g < num_groups; ++g) attribute.values.push_back(GroupName(g));
  builder.AddAttribute(std::move(attribute));
  return builder;
}

// Links `node` to each of [begin, end) with probability p, by drawing the gaps between links.
void LinkToRange(NodeId node, NodeId begin, NodeId end, double p, Random& random,
                 GraphBuilder& builder) {
  if (p == 0) return;
  const double log_miss = std::log1p(-p);
  double other = begin;
  while ((other += std::floor(std::log1p(-random.Unit()) / log_miss)) < end) {
    builder.AddEdge(node, static_cast<NodeId>(other++));
  }
}

}  // namespace

absl::StatusOr<Graph> Generate(const Population& population, const BlockModel& model,
                               const Control& control) {
  FS_ASSIGN_OR_RETURN(const std::vector<NodeId> bounds, GroupBounds(population));
  FS_RETURN_IF_ERROR(CheckProbability("the probability within groups", model.within));
  FS_RETURN_IF_ERROR(CheckProbability("the probability between groups", model.between));
  double expected = 0;
  for (size_t g = 1; g < bounds.size(); ++g) {
    const double size = bounds[g] - bounds[g - 1];
    expected +=
        size * ((size - 1) / 2 * model.within + (bounds.back() - bounds[g]) * model.between);
  }
  FS_RETURN_IF_ERROR(CheckEdges(expected));

  GraphBuilder builder = People(GroupCodes(bounds), population.shares.size());
  Random random(population.random_seed, Purpose::kGeneration);
  for (size_t g = 1; g < bounds.size(); ++g) {
    for (NodeId node = bounds[g - 1]; node < bounds[g]; ++node) {
      FS_RETURN_IF_ERROR(control.Check());
      LinkToRange(node, node + 1, bounds[g], model.within, random, builder);
      LinkToRange(node, bounds[g], bounds.back(), model.between, random, builder);
    }
  }
  return std::move(builder).Build();
}

absl::StatusOr<Graph> Generate(const Population& population, const PowerLawModel& model,
                               const Control& control) {
  FS_ASSIGN_OR_RETURN(const std::vector<NodeId> bounds, GroupBounds(population));
  FS_RETURN_IF_ERROR(CheckProbability("the homophily", model.homophily));
  if (model.edges_per_node < 1 || model.edges_per_node >= population.nodes) {
    return absl::InvalidArgumentError(absl::StrCat("the edges for each person are ",
                                                   model.edges_per_node, "; they must be 1 to ",
                                                   population.nodes - 1));
  }
  FS_RETURN_IF_ERROR(CheckEdges(static_cast<double>(population.nodes) * model.edges_per_node));

  Random random(population.random_seed, Purpose::kGeneration);
  std::vector<int32_t> codes = GroupCodes(bounds);
  random.Shuffle<int32_t>(codes);
  GraphBuilder builder = People(codes, population.shares.size());

  // A person stands in these lists once, and once more for each of their links.
  std::vector<NodeId> everyone;
  std::vector<std::vector<NodeId>> by_group(population.shares.size());
  const auto enlist = [&](NodeId node) {
    everyone.push_back(node);
    by_group[codes[node]].push_back(node);
  };
  std::vector<NodeId> chosen;
  std::vector<NodeId> last_chooser(codes.size());
  for (NodeId node = 0; node < codes.size(); ++node) {
    FS_RETURN_IF_ERROR(control.Check());
    const size_t wanted = std::min<size_t>(model.edges_per_node, node);
    chosen.clear();
    // Early on, the own group may have too few people to choose from.
    for (size_t tries = 0; chosen.size() < wanted && tries < 20 * wanted; ++tries) {
      const std::vector<NodeId>& own = by_group[codes[node]];
      const auto& list = random.Unit() < model.homophily && !own.empty() ? own : everyone;
      const NodeId other = list[random.Below(list.size())];
      if (std::exchange(last_chooser[other], node) != node) chosen.push_back(other);
    }
    enlist(node);
    for (const NodeId other : chosen) {
      builder.AddEdge(node, other);
      enlist(node);
      enlist(other);
    }
  }
  return std::move(builder).Build();
}

}  // namespace fairseed
