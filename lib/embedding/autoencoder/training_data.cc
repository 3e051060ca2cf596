#include "lib/embedding/autoencoder/training_data.h"

#include <string>
#include <utility>

#include "absl/crc/crc32c.h"
#include "lib/base/status_macros.h"
#include "lib/graph/groups.h"

namespace fairseed::embedding {

uint64_t TrainingData::Fingerprint() const {
  // It rises when a recipe comes to mean other weights or other steps, so that an earlier release's
  // state could not be trained on.
  constexpr uint64_t kModelVersion = 1;
  uint64_t hash = SubKey(kModelVersion, edges.directed);
  const auto add = [&](const auto& array) {
    const std::string_view bytes(reinterpret_cast<const char*>(array.data()),
                                 array.size() * sizeof array[0]);
    hash = SubKey(hash, static_cast<uint32_t>(absl::ComputeCrc32c(bytes)));
  };
  add(DescribeRecipe(recipe));
  add(edges.edges);
  add(edges.values);
  add(features.offsets);
  add(features.columns);
  add(features.targets);
  for (const Members& members : sensitive) {
    for (const std::vector<NodeId>& value : members) add(value);
  }
  return hash;
}

absl::StatusOr<TrainingData> PrepareTraining(const Graph& graph, const TrainOptions& options,
                                             const Control& control) {
  FS_ASSIGN_OR_RETURN(const auto columns, EdgeAttributeColumns(graph, options.edge_columns));
  TrainingData data{
      .recipe = MakeRecipe(options, {graph.num_nodes(), graph.num_edges(), columns.size()}),
      .edges = {.directed = graph.directed()}};
  if (data.recipe.edge_attributes != EdgeAttributeUse::kNone) {
    data.edges = MakeEdgeTable(graph, columns);
  } else if (data.recipe.batches_edges()) {
    data.edges = MakeEdgeTable(graph, {});
  }
  for (Recipe::Sensitive& critic : data.recipe.sensitive) {
    FS_ASSIGN_OR_RETURN(Groups groups, MakeGroups(graph, {&critic.name, 1}));
    critic.name = groups[0].attribute;  // As the graph spells it.
    Members& members = data.sensitive.emplace_back();
    for (Group& group : groups.list) {
      if (group.kind != Group::Kind::kUnknown) members.push_back(std::move(group.members));
    }
  }
  FS_ASSIGN_OR_RETURN(data.features, MakeFeatures(graph, data.edges, data.recipe, control));
  return data;
}

}  // namespace fairseed::embedding
