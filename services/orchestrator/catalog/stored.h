// Stored embeddings and reports, by their public names: KIND/GRAPH.DIGEST.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_STORED_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_STORED_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "fairseed/internal/trainer_service.pb.h"
#include "fairseed/v1/embedding_calls.pb.h"
#include "lib/base/control.h"
#include "services/common/workspace.h"

namespace fairseed {

std::string EmbeddingName(const Scope& scope, std::string_view digest);
std::string ProbabilitiesName(const Scope& scope, std::string_view digest);
std::string ArtifactName(const Scope& scope, std::string_view digest);

struct FoundEmbedding {
  Scope scope;
  internal::StoredEmbedding stored;  // With its name filled in.
};

absl::StatusOr<FoundEmbedding> FindEmbedding(Workspace& workspace, const std::string& tenant,
                                             std::string_view name);

absl::StatusOr<std::string> ReadArtifact(Workspace& workspace, const std::string& tenant,
                                         std::string_view name);

absl::StatusOr<std::string> ProbabilitiesFile(Workspace& workspace, const std::string& tenant,
                                              std::string_view name);
absl::StatusOr<std::string> ExportFile(Workspace& workspace, const std::string& tenant,
                                       const v1::ExportEmbeddingRequest& request);

absl::StatusOr<v1::PredictLinksResponse> MissingLinks(Workspace& workspace,
                                                      const std::string& tenant,
                                                      const v1::PredictLinksRequest& request,
                                                      const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_STORED_H_
