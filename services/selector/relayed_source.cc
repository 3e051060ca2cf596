#include "services/selector/relayed_source.h"

#include "lib/base/status_macros.h"

namespace fairseed {

absl::StatusOr<std::vector<absl::Cord>> RelayedSource::Send(
    const internal::SimulateRequest& request, const std::stop_token& stop) const {
  FS_RETURN_IF_ERROR(Control{stop}.Check());
  internal::SelectResponse asking;
  *asking.mutable_draw() = request;
  stream_.Write(asking);
  std::vector<absl::Cord> results(1);
  for (internal::SelectRequest piece; stream_.Read(&piece);) {
    internal::SelectRequest::Drawn& drawn = *piece.mutable_drawn();
    FS_RETURN_IF_ERROR(Control{stop}.Check());
    results.back().Append(std::move(*drawn.mutable_chunk()));
    if (!drawn.last()) continue;
    if (drawn.results_left() == 0) return results;
    results.emplace_back();
  }
  return absl::CancelledError("cancelled");
}

}  // namespace fairseed
