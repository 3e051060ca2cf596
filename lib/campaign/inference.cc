#include "lib/campaign/inference.h"

#include <algorithm>
#include <ranges>

#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/inference/infer.h"

namespace fairseed {
namespace {

constexpr int kFewestGuessed = 5;       // The usual least size of a cell in published statistics.
constexpr double kLeastPassedOn = 0.1;  // People. Well above the rounding of a share.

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
  internal::InferRequest request;
  for (const std::string& name : grouping.attributes()) {
    FS_ASSIGN_OR_RETURN(const Attribute* attribute, RequireAttribute(graph, name));
    int blanks = 0;
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      blanks += groups.partitions[0][node] != Groups::kOutside &&
                attribute->codes[node] == Attribute::kBlank;
    }
    if (blanks < kFewestGuessed) continue;  // The groups' sizes would show the guesses.
    FS_RETURN_IF_ERROR(CheckInferable(*attribute));
    request.add_attributes(attribute->name);
  }
  if (request.attributes().empty()) return std::nullopt;
  FS_RETURN_IF_ERROR(ValidateTrainOptions(InferenceTraining(), graph));
  return request;
}

absl::Status CheckHidesGuesses(const Groups& groups, std::span<const NodeId> seeds,
                               double passed_on) {
  if (!groups.inferred()) return absl::OkStatus();
  const auto is_guessed = [&](NodeId node) { return IsGuessedAt(groups, node); };
  const double hear =
      passed_on *
      std::ranges::count_if(std::views::iota(NodeId{0}, static_cast<NodeId>(groups.num_nodes())),
                            is_guessed);
  const std::string option = OptionName("audience.infer_groups");
  if (hear + std::ranges::count_if(seeds, is_guessed) < kFewestGuessed) {
    return InvalidArgument(
        "with ", seeds.size(), seeds.size() == 1 ? " seed" : " seeds",
        ", the figures would rest on the inferred groups of fewer than five people, and "
        "so show them; use more seeds, or leave out ",
        option);
  }
  if (passed_on * groups.people >= kLeastPassedOn) return absl::OkStatus();
  return InvalidArgument(
      "the seeds pass the word on to almost no one, so the figures would show their own inferred "
      "groups; leave out ",
      option);
}

}  // namespace fairseed
