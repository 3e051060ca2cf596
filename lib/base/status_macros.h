// Early returns for functions that give absl::Status or absl::StatusOr.
#ifndef FAIRSEED_LIB_BASE_STATUS_MACROS_H_
#define FAIRSEED_LIB_BASE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define FS_CONCAT_INNER(a, b) a##b
#define FS_CONCAT(a, b) FS_CONCAT_INNER(a, b)

#define FS_RETURN_IF_ERROR(expression)                                            \
  do {                                                                            \
    if (absl::Status fs_status = (expression); !fs_status.ok()) return fs_status; \
  } while (false)

// FS_ASSIGN_OR_RETURN(const Graph graph, Decode(bytes));
#define FS_ASSIGN_OR_RETURN(target, ...) \
  FS_ASSIGN_OR_RETURN_INNER(FS_CONCAT(fs_result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define FS_ASSIGN_OR_RETURN_INNER(result, target, ...) \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // FAIRSEED_LIB_BASE_STATUS_MACROS_H_
