// From an uploaded file of vectors to a stored embedding.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_EMBEDDING_IMPORT_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_EMBEDDING_IMPORT_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "fairseed/v1/fairseed_service.pb.h"
#include "services/common/workspace.h"

namespace fairseed {

// `read` gives the next message after the header, or false at the end. Nothing is stored unless
// `confirm` then succeeds.
absl::StatusOr<v1::Embedding> ImportEmbedding(
    Workspace& workspace, const Scope& scope, const std::string& encoding,
    const std::function<absl::StatusOr<bool>(v1::UploadEmbeddingRequest*)>& read,
    const std::function<absl::Status()>& confirm);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_EMBEDDING_IMPORT_H_
