#include "lib/campaign/inference.h"

#include <algorithm>
#include <ranges>

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/inference/infer.h"

namespace fairseed {
namespace {

constexpr int kFewestGuessed = 5;  // The usual least size of a cell in published statistics.

bool IsGuessedAt(const Groups& groups, NodeId node) {
  return std::ranges::any_of(groups.partitions, [&](const std::vector<GroupId>& group_of) {
    return group_of[node] == Groups::kInferred;
  });
}

}  // namespace

absl::StatusOr<std::optional<internal::InferRequest>> InferenceFor(
    const Graph& graph, const internal::Grouping& grouping, const Groups& groups) {
  if (!grouping.audience().infer_groups()) return std::nullopt;
  const std::string option = OptionName("audience.infer_groups");
  if (grouping.attributes().empty()) return InvalidArgument(option, " needs a group attribute");
  if (grouping.audience().unknown_is_group())
    return InvalidArgument(option, " leaves no unknowns for ",
                           OptionName("audience.unknown_is_group"));
  const auto guessed =
      std::ranges::count_if(std::views::iota(NodeId{0}, NodeId(groups.num_nodes())),
                            [&](NodeId node) { return IsGuessedAt(groups, node); });
  if (guessed == 0) return std::nullopt;
  if (guessed < kFewestGuessed) {
    return InvalidArgument(
        "fewer than five people of the audience lack a group, so the figures would "
        "show what is inferred of each; leave out ",
        option);
  }
  FS_RETURN_IF_ERROR(ValidateTrainOptions(InferenceTraining(), graph));
  internal::InferRequest request;
  for (const std::string& name : grouping.attributes()) {
    FS_ASSIGN_OR_RETURN(const Attribute* attribute, RequireAttribute(graph, name));
    if (std::ranges::count(attribute->codes, Attribute::kBlank) == 0) continue;
    FS_RETURN_IF_ERROR(CheckInferable(*attribute));
    request.add_attributes(attribute->name);
  }
  return request;
}

absl::Status CheckHidesGuesses(const Groups& groups, std::span<const NodeId> seeds,
                               double passed_on) {
  if (!groups.inferred()) return absl::OkStatus();
  const double people = passed_on * groups.people + std::ranges::count_if(seeds, [&](NodeId seed) {
                          return IsGuessedAt(groups, seed);
                        });
  if (people >= kFewestGuessed) return absl::OkStatus();
  return InvalidArgument(
      "with ", seeds.size(), seeds.size() == 1 ? " seed" : " seeds",
      ", the figures would rest on the inferred groups of fewer than five people, and "
      "so show them; use more seeds, or leave out ",
      OptionName("audience.infer_groups"));
}

}  // namespace fairseed
