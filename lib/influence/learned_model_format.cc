// The stored form of a LearnedModel.

#include <type_traits>

#include "lib/base/binary_format.h"
#include "lib/base/status_macros.h"
#include "lib/influence/learned_model.h"

namespace fairseed {
namespace {

constexpr BinaryFormat kLearnedModelFormat{
    .name = "learned model", .magic = "FSLEARND", .version = 1};

// Calls visit(field) for each. The structs in the arrays have no padding.
template <typename Model, typename Visit>
void ForEachField(Model& model, const Visit& visit) {
  visit(model.rates);
  visit(model.arc_counts);
  visit(model.arc_dispersion);
  visit(model.receivers);
  visit(model.receiver_dispersion);
  for (auto* pulls : {&model.senders, &model.referrers, &model.newcomers}) {
    auto& [lasting, outstanding, passing, category, half_life] = pulls->dispersions;
    for (auto* number : {&lasting, &outstanding, &passing, &category, &half_life, &pulls->level})
      visit(*number);
    visit(pulls->category_levels);
    visit(pulls->people);
    visit(pulls->in_categories);
  }
  visit(model.present);
  visit(model.as_seeds);
  visit(model.level_doubt);
  visit(model.presence_doubt);
  visit(model.delays.quantiles);
  for (auto* number :
       {&model.virality_dispersion, &model.leaving, &model.influenced, &model.by_taste})
    visit(*number);
}

bool IsOf(const LearnedModel& model, const Graph& graph) {
  const auto fits = [&](const Pulls& pulls) {
    return pulls.people.size() == graph.num_nodes() &&
           pulls.category_levels.size() == graph.log().categories.size();
  };
  return model.rates.size() == graph.num_arcs() && model.receivers.size() == graph.num_nodes() &&
         fits(model.senders) && (model.referrers.empty() || fits(model.referrers)) &&
         (model.newcomers.empty() || fits(model.newcomers)) &&
         model.as_seeds.size() == model.present.size() &&
         (model.present.empty() || model.present.size() == graph.num_nodes());
}

}  // namespace

std::string EncodeLearnedModel(const LearnedModel& model) {
  BinaryWriter writer(kLearnedModelFormat, model.MemoryBytes());
  ForEachField(model, [&]<typename Field>(const Field& field) {
    if constexpr (std::is_arithmetic_v<Field>) {
      writer.Write(field);
    } else {
      writer.WriteArray(field);
    }
  });
  return std::move(writer).Finish();
}

absl::StatusOr<LearnedModel> DecodeLearnedModel(std::string_view bytes, const Graph& graph) {
  FS_ASSIGN_OR_RETURN(BinaryReader reader, BinaryReader::Open(kLearnedModelFormat, bytes));
  LearnedModel model;
  ForEachField(model, [&]<typename Field>(Field& field) {
    if constexpr (std::is_arithmetic_v<Field>) {
      field = reader.Read<Field>();
    } else {
      field = reader.ReadArray<Field>();
    }
  });
  FS_RETURN_IF_ERROR(reader.Finish(IsOf(model, graph)));
  return model;
}

}  // namespace fairseed
