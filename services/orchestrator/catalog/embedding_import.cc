#include "services/orchestrator/catalog/embedding_import.h"

#include <algorithm>
#include <utility>

#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/people_lists.h"
#include "lib/embedding/model.h"
#include "lib/io/export.h"
#include "lib/io/vector_file.h"
#include "services/orchestrator/catalog/stored.h"
#include "services/orchestrator/catalog/upload_buffer.h"

namespace fairseed {
namespace {

// In the graph's order and centered, so that the people whom the file lacks have the mean. Ids that
// the graph lacks are passed over. Returns how many people have a vector.
absl::StatusOr<size_t> Arrange(const VectorFile& file, const Graph& graph, EmbeddingModel& model) {
  FS_ASSIGN_OR_RETURN(const Listed listed, FindListed(graph, file.ids, "vectors"));
  size_t tied = 0;
  for (NodeId node = 0; node < graph.num_nodes(); ++node)
    tied += graph.out().degree(node) + graph.in().degree(node) > 0;
  if (listed.people.empty() || 2 * listed.people.size() < tied) {
    return InvalidArgument(
        "the vectors are for ", listed.people.size(), " of the graph's ", graph.num_nodes(),
        " people",
        listed.unknown.empty() ? "" : "; the graph has no id " + Quoted(listed.unknown[0]));
  }
  const size_t dimensions = file.vectors.dimensions;
  model.vectors = {dimensions, std::vector<float>(graph.num_nodes() * dimensions)};
  std::vector<double> mean(dimensions);
  for (size_t row = 0; row < file.ids.size(); ++row) {
    const std::optional<NodeId> node = graph.ids().Find(file.ids[row]);
    for (size_t d = 0; node && d < dimensions; ++d) {
      model.vectors.values[*node * dimensions + d] = file.vectors[row][d];
      mean[d] += 1.0 * file.vectors[row][d] / listed.people.size();
    }
  }
  model.center.assign(mean.begin(), mean.end());
  model.scale.assign(dimensions, 1);
  for (const NodeId node : listed.people) {
    for (size_t d = 0; d < dimensions; ++d)
      model.vectors.values[node * dimensions + d] -= model.center[d];
  }
  return listed.people.size();
}

}  // namespace

absl::StatusOr<v1::Embedding> ImportEmbedding(
    Workspace& workspace, const Scope& scope, const std::string& encoding,
    const std::function<absl::StatusOr<bool>(v1::UploadEmbeddingRequest*)>& read,
    const std::function<absl::Status()>& confirm) {
  static constexpr std::string_view kFiles[] = {"vectors", "ids"};
  UploadBuffer buffer(workspace.memory(), kFiles);
  for (v1::UploadEmbeddingRequest message;;) {
    FS_ASSIGN_OR_RETURN(const bool more, read(&message));
    if (!more) break;
    if (!message.has_vectors() && !message.has_ids())
      return InvalidArgument("after its header, an upload has only vectors and ids");
    const auto& piece = message.has_ids() ? message.ids() : message.vectors();
    FS_RETURN_IF_ERROR(buffer.Add(message.has_ids(), std::string_view(piece.file()).substr(0, 1024),
                                  piece.data()));
  }
  std::vector<InputFile> vectors = buffer.Take(0);
  std::vector<InputFile> ids = buffer.Take(1);
  if (vectors.size() != 1 || ids.size() > 1)
    return InvalidArgument("an embedding is one file of vectors, with at most one list of ids");
  FS_ASSIGN_OR_RETURN(const auto graph, workspace.GetGraph(scope));
  const VectorFileOptions options{
      .encoding = encoding,
      .is_known_id = [&](std::string_view id) { return graph->ids().Find(id).has_value(); },
      .on_unpacked = std::bind_front(&UploadBuffer::Reserve, &buffer)};
  FS_ASSIGN_OR_RETURN(
      VectorFile file,
      ReadVectors(std::move(vectors[0]),
                  ids.empty() ? std::nullopt : std::optional(std::move(ids[0])), options));
  // A tool that trained on the training edges took their guard for a part of the id.
  for (std::string& id : file.ids) {
    if (!graph->ids().Find(id)) id = std::string(UnguardField(id));
  }
  // A short file may stand for a large matrix, where most people have no edge and no vector.
  FS_RETURN_IF_ERROR(buffer.Reserve(2 * graph->num_nodes() * file.vectors.dimensions));
  EmbeddingModel model{.directed = graph->directed()};
  FS_ASSIGN_OR_RETURN(const size_t people, Arrange(file, *graph, model));
  FS_RETURN_IF_ERROR(confirm());

  const auto put = [&](std::string_view bytes) { return workspace.artifacts().Put(scope, bytes); };
  internal::StoredEmbedding stored;
  stored.mutable_training()->mutable_step()->set_graph(scope.graph);
  v1::Embedding& description = *stored.mutable_description();
  description.set_dimensions(model.vectors.dimensions);
  description.set_uploaded(true);
  description.set_people_without_vector(graph->num_nodes() - people);
  FS_ASSIGN_OR_RETURN(*stored.mutable_vectors(), put(EncodeNodeVectors(model.vectors)));
  FS_ASSIGN_OR_RETURN(*stored.mutable_model(), put(EncodeEmbeddingModel(model)));
  FS_ASSIGN_OR_RETURN(const std::string digest, put(stored.SerializeAsString()));
  description.set_name(EmbeddingName(scope, digest));
  return description;
}

}  // namespace fairseed
