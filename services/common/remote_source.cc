#include "services/common/remote_source.h"

#include <algorithm>
#include <string>

#include "absl/time/time.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/convert.h"
#include "services/common/sample_messages.h"

namespace fairseed {
namespace {

// At most 128 MiB of samples, and about two seconds of one core.
constexpr double kVisitsOfAWave = 1 << 25;

// For SimulateRequest::seconds, where 0 is no limit.
double SecondsLeft(const Control& control) {
  return control.has_time_limit() ? std::clamp(control.seconds_left(), 1e-9, 3600.0) : 0;
}

template <typename T>
absl::StatusOr<internal::SimulateResult> ResultOf(const absl::StatusOr<T>& drawn) {
  internal::SimulateResult result;
  if (drawn.ok()) {
    if constexpr (std::is_same_v<T, double>) {
      result.set_ceiling(*drawn);
    } else {
      result = ToProto(*drawn);
    }
    return result;
  }
  const absl::Status& status = drawn.status();
  if (status.GetPayload(Reason::kPayload) ||
      (!absl::IsDeadlineExceeded(status) && !absl::IsResourceExhausted(status)))
    return status;
  result.set_refusal_code(status.raw_code());
  result.set_refusal(status.message());
  return result;
}

}  // namespace

internal::SimulateRequest RemoteSource::RequestFor(std::span<const NodeId> seeds, uint64_t stream,
                                                   int64_t begin, int64_t end) const {
  internal::SimulateRequest request = request_;
  request.mutable_seeds()->Assign(seeds.begin(), seeds.end());
  request.set_stream(stream);
  request.set_begin(begin);
  request.set_end(end);
  return request;
}

internal::SimulateRequest RemoteSource::TallyRequest(std::span<const NodeId> seeds,
                                                     const SampleRange& range) const {
  internal::SimulateRequest request = RequestFor(seeds, range.stream, range.begin, range.end);
  request.set_estimator(ToProto(range.flow));
  request.set_by_person(range.detail.by_person);
  request.set_by_seed(range.detail.by_seed);
  request.set_in_groups(range.detail.in_groups);
  request.set_by_draw(range.detail.by_draw);
  request.set_by_time(range.detail.by_time);
  request.set_singly(range.detail.singly);
  request.set_own_draws(range.detail.own_draws);
  return request;
}

absl::StatusOr<std::vector<internal::SimulateResult>> RemoteSource::Ask(
    const internal::SimulateRequest& request, const std::stop_token& stop) const {
  FS_ASSIGN_OR_RETURN(std::vector<absl::Cord> parts, Send(request, stop));
  std::vector<internal::SimulateResult> results;
  for (absl::Cord& part : parts) {
    internal::SimulateResult& result = results.emplace_back();
    if (!result.ParseFromString(std::exchange(part, {})))
      return absl::InternalError("the samples are damaged");
    FS_RETURN_IF_ERROR(
        absl::Status(static_cast<absl::StatusCode>(result.refusal_code()), result.refusal()));
  }
  return results;
}

absl::StatusOr<Tally> RemoteSource::Count(std::span<const NodeId> seeds, const SampleRange& range,
                                          const Control& control) const {
  FS_ASSIGN_OR_RETURN(const auto parts, Ask(TallyRequest(seeds, range), control.stop));
  return TallyOf(parts[0]);
}

int64_t RemoteSource::WaveSize(double visits_each) const {
  const double visits = visits_each > 0 ? visits_each : graph().num_nodes();
  return static_cast<int64_t>(1 + kVisitsOfAWave / visits);
}

absl::Status RemoteSource::AddWave(internal::SimulateRequest request, int64_t size,
                                   const Control& control, double& visits_each,
                                   Samples& samples) const {
  request.set_seconds(SecondsLeft(control));
  FS_ASSIGN_OR_RETURN(auto parts, Ask(request, control.stop));
  const int64_t before = samples.visits;
  for (internal::SimulateResult& part : parts) AppendSamples(std::exchange(part, {}), samples);
  visits_each = 1 + static_cast<double>(samples.visits - before) / (size + 1);
  return absl::OkStatus();
}

absl::StatusOr<Samples> RemoteSource::DrawReverse(const ReverseRequest& request,
                                                  const Control& control) const {
  ReverseRequest wave = request;
  Samples samples;
  for (auto next = request.ranges.begin(); next != request.ranges.end();) {
    wave.ranges.clear();
    int64_t size = 0;
    for (; next != request.ranges.end() && size < WaveSize(visits_per_set_); ++next) {
      size += next->end - next->begin;
      wave.ranges.push_back(*next);
    }
    internal::SimulateRequest message = request_;
    FillRequest(wave, message);
    const size_t earlier = samples.blocks.size();
    FS_RETURN_IF_ERROR(AddWave(std::move(message), size, control, visits_per_set_, samples));
    for (const SampleBlock& block : std::span(samples.blocks).subspan(earlier)) {
      if (block.nodes.size() > wave.max_entries) return TooManyEntries();
      wave.max_entries -= block.nodes.size();
    }
  }
  return samples;
}

absl::StatusOr<Samples> RemoteSource::DrawForward(const Worlds& worlds,
                                                  const std::vector<bool>& wanted,
                                                  const Control& control) const {
  Samples samples;
  for (int64_t begin = worlds.begin, size = 0; begin < worlds.end; begin += size) {
    size = std::min(WaveSize(visits_per_world_), worlds.end - begin);
    auto request = RequestFor(worlds.shortlist, worlds.stream, begin, begin + size);
    for (const bool group : wanted) request.mutable_forward_samples()->add_wanted(group);
    FS_RETURN_IF_ERROR(AddWave(std::move(request), size, control, visits_per_world_, samples));
  }
  return JoinByGroup(std::move(samples));
}

absl::StatusOr<double> RemoteSource::Ceiling(std::span<const NodeId> seeds,
                                             const Control& control) const {
  internal::SimulateRequest request = RequestFor(seeds, 0, 0, 0);
  request.set_ceiling(true);
  request.set_seconds(SecondsLeft(control));
  FS_ASSIGN_OR_RETURN(const auto parts, Ask(request, control.stop));
  return parts[0].ceiling();
}

absl::StatusOr<internal::SimulateResult> AnswerDraw(const SampleSource& source,
                                                    const internal::SimulateRequest& request,
                                                    Control control) {
  if (request.begin() < 0 || request.end() < request.begin() || request.end() > kMaxCascades ||
      !(request.seconds() <= 3600)) {
    return absl::InvalidArgumentError("the range of samples is out of bounds");
  }
  const std::vector<NodeId> seeds = ToVector(request.seeds());
  if ((!seeds.empty() && seeds.back() >= source.graph().num_nodes()) ||
      std::ranges::adjacent_find(seeds, std::greater_equal()) != seeds.end()) {
    return absl::InvalidArgumentError("the seeds are not ascending nodes of the graph");
  }
  if (request.seconds() > 0) {
    control.time_limit = std::chrono::steady_clock::now() +
                         absl::ToChronoNanoseconds(absl::Seconds(request.seconds()));
  }
  if (request.ceiling()) return ResultOf(source.Ceiling(seeds, control));
  if (request.has_reverse_sets()) {
    FS_ASSIGN_OR_RETURN(const ReverseRequest sets, ReverseRequestOf(request, source.groups()));
    return ResultOf(source.DrawReverse(sets, control));
  }
  const Worlds worlds{seeds, request.stream(), request.begin(), request.end()};
  if (request.has_forward_samples()) {
    const std::vector<bool> wanted = ToVector(request.forward_samples().wanted());
    if (wanted.size() != source.groups().size())
      return absl::InvalidArgumentError("the wanted groups are of another grouping");
    return ResultOf(source.DrawForward(worlds, wanted, control));
  }
  const bool reverse = request.estimator() == v1::ESTIMATOR_REVERSE_SAMPLES;
  const SampleRange range{
      reverse ? Flow::kReverse : Flow::kForward,
      request.stream(),
      request.begin(),
      request.end(),
      {request.by_person(), request.by_seed(), request.in_groups(), request.by_draw(),
       request.by_time(), request.singly(), request.own_draws()}};
  return ResultOf(source.Count(seeds, range, control));
}

absl::StatusOr<absl::Cord> Serialize(const internal::SimulateResult& result) {
  std::string bytes;
  if (!result.SerializeToString(&bytes)) return TooManyEntries();  // Protobuf's limit is 2 GiB.
  return absl::Cord(std::move(bytes));
}

absl::Status SendInChunks(const absl::Cord& bytes,
                          const std::function<bool(std::string, bool)>& send) {
  constexpr size_t kChunkBytes = 1 << 20;  // Below even gRPC's default limit of 4 MiB.
  for (size_t sent = 0;; sent += kChunkBytes) {
    const bool last = sent + kChunkBytes >= bytes.size();
    if (!send(std::string(bytes.Subcord(sent, kChunkBytes)), last))
      return absl::CancelledError("cancelled");
    if (last) return absl::OkStatus();
  }
}

}  // namespace fairseed
