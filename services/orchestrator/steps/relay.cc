#include "services/orchestrator/steps/relay.h"

#include <chrono>
#include <future>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/guarded.h"
#include "lib/base/periodic.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

// Samples are passed on unread. A tally takes waves of calls, and is added up here.
absl::StatusOr<std::vector<absl::Cord>> Answer(const ReplicaSource& source,
                                               const internal::SimulateRequest& draw,
                                               const std::stop_token& stop) {
  if (draw.kind_case() != internal::SimulateRequest::KIND_NOT_SET) return source.Send(draw, stop);
  FS_ASSIGN_OR_RETURN(const internal::SimulateResult tally, AnswerDraw(source, draw, {stop}));
  FS_ASSIGN_OR_RETURN(absl::Cord bytes, Serialize(tally));
  return std::vector{std::move(bytes)};
}

}  // namespace

absl::Status RelayDraw(const ReplicaSource& source, const internal::SimulateRequest& draw,
                       grpc::internal::WriterInterface<internal::SelectRequest>& selector,
                       const std::stop_token& stop) {
  internal::SelectRequest piece;
  internal::SelectRequest::Drawn& drawn = *piece.mutable_drawn();
  EitherStop either(stop);
  auto answer = std::async(std::launch::async, [&] {
    return Guarded([&] { return Answer(source, draw, either.token()); });
  });
  while (answer.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) {
    if (selector.Write(piece)) continue;
    either.Stop();
    return absl::OkStatus();
  }
  FS_ASSIGN_OR_RETURN(const std::vector<absl::Cord> results, answer.get());
  const auto send = [&](std::string chunk, bool last) {
    drawn.set_chunk(std::move(chunk));
    drawn.set_last(last);
    return selector.Write(piece);
  };
  drawn.set_results_left(results.size());
  for (const absl::Cord& result : results) {
    drawn.set_results_left(drawn.results_left() - 1);
    if (!SendInChunks(result, send).ok()) break;
  }
  return absl::OkStatus();
}

}  // namespace fairseed
