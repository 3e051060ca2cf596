// The stable reason of an error, which callers get as google.rpc.ErrorInfo. docs/api.md lists them.
#ifndef FAIRSEED_LIB_BASE_REASON_H_
#define FAIRSEED_LIB_BASE_REASON_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace fairseed {

struct Reason {
  absl::StatusCode code;
  std::string_view name;

  template <typename... Parts>
  absl::Status operator()(const Parts&... message) const {
    absl::Status status(code, absl::StrCat(message...));
    status.SetPayload(kPayload, absl::Cord(name));
    return status;
  }

  bool Explains(const absl::Status& status) const { return status.GetPayload(kPayload) == name; }

  // The name of the status code, for an error that was given no reason.
  static std::string Of(const absl::Status& status) {
    const auto payload = status.GetPayload(kPayload);
    return payload ? std::string(*payload) : absl::StatusCodeToString(status.code());
  }

  static constexpr std::string_view kPayload = "fairseed/reason";
  // Whole seconds after which a retry should succeed. Callers get it as google.rpc.RetryInfo.
  static constexpr std::string_view kRetryPayload = "fairseed/retry";
};

inline constexpr Reason kTokenMissing{absl::StatusCode::kUnauthenticated, "TOKEN_MISSING"};
inline constexpr Reason kTokenInvalid{absl::StatusCode::kUnauthenticated, "TOKEN_INVALID"};
inline constexpr Reason kAdminRequired{absl::StatusCode::kPermissionDenied, "ADMIN_REQUIRED"};
inline constexpr Reason kAttributeNotAllowed{absl::StatusCode::kPermissionDenied,
                                             "ATTRIBUTE_NOT_ALLOWED"};
inline constexpr Reason kLocationNotAllowed{absl::StatusCode::kPermissionDenied,
                                            "LOCATION_NOT_ALLOWED"};
inline constexpr Reason kRequestIdReused{absl::StatusCode::kAlreadyExists, "REQUEST_ID_REUSED"};
inline constexpr Reason kGraphDeleted{absl::StatusCode::kNotFound, "GRAPH_DELETED"};
inline constexpr Reason kGraphHasJobs{absl::StatusCode::kFailedPrecondition, "GRAPH_HAS_JOBS"};
inline constexpr Reason kTargetOutOfReach{absl::StatusCode::kFailedPrecondition,
                                          "TARGET_OUT_OF_REACH"};
inline constexpr Reason kVersionMismatch{absl::StatusCode::kFailedPrecondition, "VERSION_MISMATCH"};
inline constexpr Reason kStoreDenied{absl::StatusCode::kFailedPrecondition, "STORE_DENIED"};
inline constexpr Reason kOverloaded{absl::StatusCode::kResourceExhausted, "OVERLOADED"};
inline constexpr Reason kQuotaExceeded{absl::StatusCode::kResourceExhausted, "QUOTA_EXCEEDED"};
inline constexpr Reason kTooLarge{absl::StatusCode::kResourceExhausted, "TOO_LARGE"};
inline constexpr Reason kStorageFull{absl::StatusCode::kResourceExhausted, "STORAGE_FULL"};
inline constexpr Reason kStoreUnavailable{absl::StatusCode::kUnavailable, "STORE_UNAVAILABLE"};
inline constexpr Reason kWorkerUnavailable{absl::StatusCode::kUnavailable, "WORKER_UNAVAILABLE"};
inline constexpr Reason kWorkerLost{absl::StatusCode::kUnavailable, "WORKER_LOST"};
inline constexpr Reason kLeaseLapsed{absl::StatusCode::kUnavailable, "LEASE_LAPSED"};
inline constexpr Reason kDraining{absl::StatusCode::kUnavailable, "DRAINING"};
inline constexpr Reason kAttemptsExhausted{absl::StatusCode::kAborted, "ATTEMPTS_EXHAUSTED"};
inline constexpr Reason kJobTimeout{absl::StatusCode::kAborted, "JOB_TIMEOUT"};
inline constexpr Reason kStillPreparing{absl::StatusCode::kDeadlineExceeded, "STILL_PREPARING"};
inline constexpr Reason kResultLost{absl::StatusCode::kDataLoss, "RESULT_LOST"};
inline constexpr Reason kArtifactMissing{absl::StatusCode::kNotFound, "ARTIFACT_MISSING"};
inline constexpr Reason kArtifactDamaged{absl::StatusCode::kDataLoss, "ARTIFACT_DAMAGED"};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_REASON_H_
