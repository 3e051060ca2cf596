#include "lib/embedding/autoencoder/features.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/autoencoder/roles.h"
#include "lib/embedding/autoencoder/walks.h"
#include "lib/embedding/keys.h"
#include "lib/evaluation/ties.h"

namespace fairseed::embedding {
namespace {

// The typical length of the roles, or of the aggregated attributes, in an input row whose node
// columns have length 1.
constexpr double kAppendedLength = 0.2;
constexpr size_t kWalkRowsAtOnce = 4096;

// A column after those of the nodes.
struct Appended {
  std::vector<float> targets;  // NaN where not known.
  float mean = 0;
  float scale = 0;  // An input is (target - mean) x scale.
};

void AppendBlock(std::vector<std::vector<float>> block, std::vector<Appended>& appended) {
  for (std::vector<float>& targets : block) {
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (const double target : targets) {
      if (std::isnan(target)) continue;
      count += 1;
      sum += target;
      squares += target * target;
    }
    const double mean = sum / count;
    const double variance = squares / count - mean * mean;
    const double scale =
        variance > 1e-12 ? kAppendedLength / std::sqrt(variance * block.size()) : 0;
    appended.push_back({std::move(targets), static_cast<float>(mean), static_cast<float>(scale)});
  }
}

// Each role from its own range to [0, 1]; those with heavy tails by their logarithm.
std::vector<std::vector<float>> RoleTargets(Roles roles) {
  for (std::vector<float>* role : {&roles.degree, &roles.weighted_degree, &roles.gatekeeper}) {
    for (float& value : *role) value = std::copysign(std::log1p(std::abs(value)), value);
  }
  std::vector<std::vector<float>> block;
  for (std::vector<float>* role :
       {&roles.degree, &roles.weighted_degree, &roles.clustering, &roles.eccentricity,
        &roles.structural_hole, &roles.gatekeeper}) {
    const auto [least, most] = std::ranges::minmax(*role);
    for (float& value : *role) value = most > least ? (value - least) / (most - least) : 0;
    block.push_back(std::move(*role));
  }
  return block;
}

// The square root of each share of visits over the largest: a plain share would leave all but the
// neighbors near zero.
void AddWalkRow(std::span<const Visit> visits, Features& features) {
  float most = 0;
  for (const Visit& visit : visits) most = std::max(most, visit.share);
  for (const Visit& visit : visits) {
    features.columns.push_back(visit.node);
    features.targets.push_back(std::sqrt(visit.share / most));
  }
}

// Gives the entries added since the last row ended their inputs.
void AddUnitInputs(Features& features) {
  const auto row = std::span(features.targets).subspan(features.inputs.size());
  double squares = 0;
  for (const double target : row) squares += target * target;
  for (const double target : row) {
    features.inputs.push_back(static_cast<float>(target / std::sqrt(squares)));
  }
}

}  // namespace

absl::StatusOr<Features> MakeFeatures(const Graph& graph, const EdgeTable& edges,
                                      const Recipe& recipe, const Control& control) {
  const size_t nodes = graph.num_nodes();
  std::vector<Appended> appended;
  if (recipe.roles) {
    FS_ASSIGN_OR_RETURN(Roles roles, ComputeRoles(graph, control));
    AppendBlock(RoleTargets(std::move(roles)), appended);
  }
  if (recipe.edge_attributes == EdgeAttributeUse::kNodeAggregated) {
    AppendBlock(AggregateByNode(edges, nodes), appended);
  }

  const Adjacency ties = Ties(graph);
  PerThread<Walker> walkers(
      [&] { return Walker(ties, recipe.walks_per_node, recipe.walk_length, recipe.row_entries); });
  std::vector<std::vector<Visit>> walked(kWalkRowsAtOnce);
  const auto walk_from = [&](NodeId first) {
    ParallelFor(std::min<size_t>(walked.size(), nodes - first), [&](size_t i) {
      if (control.stopped()) return;
      walked[i] =
          walkers.local().From(first + i, Key(recipe.random_seed, Stream::kWalks, first + i));
    });
  };
  Features features{.num_columns = nodes + appended.size()};
  for (NodeId node = 0; node < nodes; ++node) {
    FS_RETURN_IF_ERROR(control.Check());
    if (recipe.input == InputRows::kWalks) {
      if (node % walked.size() == 0) walk_from(node);
      AddWalkRow(walked[node % walked.size()], features);
    } else {
      features.columns.insert(features.columns.end(), ties[node].begin(), ties[node].end());
      features.targets.resize(features.columns.size(), 1);
    }
    AddUnitInputs(features);
    for (size_t index = 0; index < appended.size(); ++index) {
      const Appended& column = appended[index];
      if (std::isnan(column.targets[node])) continue;
      features.columns.push_back(nodes + index);
      features.targets.push_back(column.targets[node]);
      features.inputs.push_back((column.targets[node] - column.mean) * column.scale);
    }
    features.offsets.push_back(static_cast<int64_t>(features.columns.size()));
  }
  return features;
}

}  // namespace fairseed::embedding
