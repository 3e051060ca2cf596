// Where exceptions from the standard library or a dependency end.
#ifndef FAIRSEED_LIB_BASE_GUARDED_H_
#define FAIRSEED_LIB_BASE_GUARDED_H_

#include <exception>
#include <new>

#include "absl/status/status.h"

namespace fairseed {

// Calls `body`, which returns a Status or a StatusOr.
template <typename Body>
auto Guarded(const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_GUARDED_H_
