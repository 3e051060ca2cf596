#include "services/common/sample_messages.h"

#include "lib/base/status_macros.h"
#include "lib/campaign/convert.h"

namespace fairseed {
namespace {

internal::SimulateResult::Moments ToProto(const Moments& moments) {
  internal::SimulateResult::Moments message;
  message.set_sum(moments.sum);
  message.set_squares_low(absl::Uint128Low64(moments.squares));
  message.set_squares_high(absl::Uint128High64(moments.squares));
  return message;
}

Moments MomentsOf(const internal::SimulateResult::Moments& message) {
  return {message.sum(), absl::MakeUint128(message.squares_high(), message.squares_low())};
}

void AddPairs(const NodeCounts& counts, google::protobuf::RepeatedField<uint32_t>& pairs) {
  for (const auto& [node, count] : counts) {
    pairs.Add(node);
    pairs.Add(count);
  }
}

NodeCounts PairsOf(const google::protobuf::RepeatedField<uint32_t>& pairs) {
  NodeCounts counts;
  for (int i = 0; i + 1 < pairs.size(); i += 2) counts.emplace_back(pairs[i], pairs[i + 1]);
  return counts;
}

}  // namespace

v1::Estimator ToProto(Flow flow) {
  return flow == Flow::kForward ? v1::ESTIMATOR_CASCADES : v1::ESTIMATOR_REVERSE_SAMPLES;
}

internal::SimulateResult ToProto(const Tally& tally) {
  internal::SimulateResult result;
  for (const Moments& group : tally.groups) *result.add_groups() = ToProto(group);
  *result.mutable_total() = ToProto(tally.total);
  result.set_samples(tally.samples);
  result.set_visits(tally.visits);
  result.mutable_gaps()->insert(tally.gaps.begin(), tally.gaps.end());
  result.mutable_sole_hits()->Add(tally.sole_hits.begin(), tally.sole_hits.end());
  result.mutable_draw_hits()->Add(tally.draw_hits.begin(), tally.draw_hits.end());
  result.mutable_time_hits()->Add(tally.time_hits.begin(), tally.time_hits.end());
  for (const std::vector<uint32_t>& list : tally.single)
    result.mutable_single()->Add(list.begin(), list.end());
  AddPairs(tally.person_hits, *result.mutable_person_hits());
  return result;
}

Tally TallyOf(const internal::SimulateResult& result) {
  Tally tally{.samples = result.samples(),
              .total = MomentsOf(result.total()),
              .visits = result.visits(),
              .gaps = {result.gaps().begin(), result.gaps().end()},
              .sole_hits = ToVector(result.sole_hits()),
              .person_hits = PairsOf(result.person_hits()),
              .draw_hits = ToVector(result.draw_hits()),
              .time_hits = ToVector(result.time_hits())};
  for (int64_t i = 0; tally.samples > 0 && i + tally.samples <= result.single_size();
       i += tally.samples)
    tally.single.emplace_back(result.single().begin() + i,
                              result.single().begin() + i + tally.samples);
  for (const auto& group : result.groups()) tally.groups.push_back(MomentsOf(group));
  return tally;
}

internal::SimulateResult ToProto(const Samples& samples) {
  internal::SimulateResult result;
  result.set_visits(samples.visits);
  for (const SampleBlock& block : samples.blocks) {
    internal::SimulateResult::Block& message = *result.add_blocks();
    message.set_group(block.group);
    message.mutable_offsets()->Add(block.offsets.begin(), block.offsets.end());
    message.mutable_nodes()->Add(block.nodes.begin(), block.nodes.end());
    message.set_unlisted(block.unlisted);
    AddPairs(block.singles, *message.mutable_singles());
  }
  return result;
}

void AppendSamples(const internal::SimulateResult& result, Samples& samples) {
  samples.visits += static_cast<int64_t>(result.visits());
  for (const internal::SimulateResult::Block& message : result.blocks()) {
    SampleBlock block{static_cast<GroupId>(message.group()), ToVector(message.offsets()),
                      ToVector(message.nodes()), message.unlisted(), PairsOf(message.singles())};
    samples.blocks.push_back(std::move(block));
  }
}

void FillRequest(const ReverseRequest& request, internal::SimulateRequest& message) {
  message.set_stream(request.stream);
  message.mutable_seeds()->Assign(request.required.begin(), request.required.end());
  internal::SimulateRequest::ReverseSets& sets = *message.mutable_reverse_sets();
  sets.set_independent_roots(request.roots == Roots::kIndependent);
  sets.set_max_entries(request.max_entries);
  sets.set_excluded(ToBits(request.excluded));
  for (const auto& [group, begin, end] : request.ranges) {
    internal::SimulateRequest::ReverseSets::Range& range = *sets.add_ranges();
    range.set_group(group);
    range.set_begin(begin);
    range.set_end(end);
  }
}

absl::StatusOr<ReverseRequest> ReverseRequestOf(const internal::SimulateRequest& message,
                                                const Groups& groups) {
  const internal::SimulateRequest::ReverseSets& sets = message.reverse_sets();
  ReverseRequest request{.stream = message.stream(),
                         .roots = sets.independent_roots() ? Roots::kIndependent : Roots::kEven,
                         .required = ToVector(message.seeds()),
                         .max_entries = sets.max_entries()};
  FS_ASSIGN_OR_RETURN(request.excluded, FromBits(sets.excluded(), groups.num_nodes()));
  for (const auto& range : sets.ranges()) {
    if (range.group() >= groups.size() || range.begin() < 0 || range.end() < range.begin() ||
        range.end() - range.begin() > ReverseRequest::Range::kMaxSize) {
      return absl::InvalidArgumentError("a range of samples is out of bounds");
    }
    request.ranges.push_back({static_cast<GroupId>(range.group()), range.begin(), range.end()});
  }
  return request;
}

}  // namespace fairseed
