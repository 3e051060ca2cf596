#include "services/common/convert.h"

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"

namespace fairseed {
namespace {

using google::protobuf::FieldDescriptor;

v1::SimulateResponse::Moments ToProto(const Moments& moments) {
  v1::SimulateResponse::Moments message;
  message.set_sum(moments.sum);
  message.set_squares_low(absl::Uint128Low64(moments.squares));
  message.set_squares_high(absl::Uint128High64(moments.squares));
  return message;
}

Moments FromProto(const v1::SimulateResponse::Moments& message) {
  return {message.sum(), absl::MakeUint128(message.squares_high(), message.squares_low())};
}

}  // namespace

absl::Status CheckEnums(const google::protobuf::Message& message) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool many = field->is_repeated();
    for (int i = 0; i < (many ? reflection.FieldSize(message, field) : 1); ++i) {
      if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE && !field->is_map()) {
        FS_RETURN_IF_ERROR(CheckEnums(many ? reflection.GetRepeatedMessage(message, field, i)
                                           : reflection.GetMessage(message, field)));
      } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_ENUM) {
        const int number = many ? reflection.GetRepeatedEnumValue(message, field, i)
                                : reflection.GetEnumValue(message, field);
        if (field->enum_type()->FindValueByNumber(number) == nullptr) {
          return absl::InvalidArgumentError(
              absl::StrCat(field->name(), " has the unknown value ", number));
        }
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Scope> ScopeOf(const v1::Step& step, int own_version) {
  if (step.algorithm_version() != own_version) {
    return absl::FailedPreconditionError(absl::StrCat(
        "a worker has version ", own_version, " of its algorithm and was asked for version ",
        step.algorithm_version(), "; run all services from one release"));
  }
  return Scope{step.tenant(), step.graph()};
}

absl::StatusOr<Probabilities> ProbabilitiesFor(const Graph& graph,
                                               const v1::DiffusionOptions& diffusion) {
  DiffusionOptions options{.weighted_cascade = diffusion.weighted_cascade()};
  if (diffusion.model() == v1::DIFFUSION_MODEL_LINEAR_THRESHOLD) {
    options.model = Model::kLinearThreshold;
  }
  if (diffusion.has_probability()) options.probability = diffusion.probability();
  return ResolveProbabilities(graph, options);
}

EstimateOptions FromProto(const v1::SimulationOptions& options, uint64_t random_seed) {
  EstimateOptions result{.random_seed = random_seed};
  if (options.has_cascades()) result.cascades = options.cascades();
  if (options.has_half_width()) result.half_width = options.half_width();
  return result;
}

v1::SimulateResponse ToProto(const Tally& tally) {
  v1::SimulateResponse response;
  for (const Moments& group : tally.groups) *response.add_groups() = ToProto(group);
  *response.mutable_visits() = ToProto(tally.visits);
  return response;
}

Tally FromProto(const v1::SimulateResponse& response, int64_t samples) {
  Tally tally{.samples = samples, .visits = FromProto(response.visits())};
  for (const auto& group : response.groups()) tally.groups.push_back(FromProto(group));
  return tally;
}

}  // namespace fairseed
