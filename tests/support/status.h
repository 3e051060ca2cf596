// GoogleTest helpers for absl::Status and absl::StatusOr.
#ifndef FAIRSEED_TESTS_SUPPORT_STATUS_H_
#define FAIRSEED_TESTS_SUPPORT_STATUS_H_

#include <string>
#include <utility>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"

namespace fairseed {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The value of a call that must succeed.
template <typename T>
T Must(absl::StatusOr<T> result) {
  CHECK_OK(result.status());
  return *std::move(result);
}

MATCHER(IsOk, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).ok();
}

// Matches a failure with this code whose message contains `text`.
MATCHER_P2(Fails, code, text, "") {
  *result_listener << StatusOf(arg);
  const absl::Status status = StatusOf(arg);
  return status.code() == code && status.message().find(text) != std::string::npos;
}

inline auto IsInvalid(const std::string& text) {
  return Fails(absl::StatusCode::kInvalidArgument, text);
}

}  // namespace fairseed

#endif  // FAIRSEED_TESTS_SUPPORT_STATUS_H_
