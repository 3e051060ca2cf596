#include "services/orchestrator/verdicts.h"

#include <algorithm>

#include "lib/base/status_macros.h"
#include "services/common/selection_options.h"
#include "services/orchestrator/replies.h"

namespace fairseed {

std::vector<v1::TargetResult> JudgeTargets(const v1::Targets& targets,
                                           const v1::SelectResponse::Result& selection,
                                           const v1::Reach& reach) {
  std::vector<v1::TargetResult> results;
  const auto add = [&](v1::TargetResult::Kind kind, double target, const v1::Estimate& achieved,
                       bool proven) {
    v1::TargetResult& result = results.emplace_back();
    const double miss =
        (target - achieved.fraction()) * (kind == v1::TargetResult::KIND_MAX_GAP ? -1 : 1);
    result.set_kind(kind);
    result.set_target(target);
    *result.mutable_achieved() = achieved;
    result.set_met(miss <= 1e-12);
    result.set_shortfall(result.met() ? 0 : miss);
    result.set_out_of_reach(!result.met() && proven);
  };
  if (targets.has_max_gap())
    add(v1::TargetResult::KIND_MAX_GAP, targets.max_gap(), reach.gap(),
        selection.parity_out_of_reach());
  if (targets.has_min_ratio()) {
    add(v1::TargetResult::KIND_MIN_RATIO, targets.min_ratio(), reach.worst_to_best(),
        selection.parity_out_of_reach());
  }
  for (int g = 0; g < selection.floors_size(); ++g) {
    if (selection.floors(g) == 0) continue;
    const v1::GroupReach& group = reach.groups(g);
    add(v1::TargetResult::KIND_FLOOR, selection.floors(g),
        ToProto(Estimate{group.fraction(), group.interval().low(), group.interval().high()}),
        selection.floors_out_of_reach());
    results.back().set_attribute(group.attribute());
    results.back().set_value(group.value());
  }
  return results;
}

absl::StatusOr<v1::Certificate> CompleteCertificate(const v1::FindFairSeedsRequest& request,
                                                    const Groups& groups,
                                                    const v1::SelectResponse::Result& selection,
                                                    const v1::Reach& reach) {
  FS_ASSIGN_OR_RETURN(const Goal goal, GoalFor(groups, request.objective(), request.targets()));
  v1::Certificate certificate = selection.certificate();
  if (goal.kind == Goal::Kind::kReach || reach.groups().empty()) {
    *certificate.mutable_achieved() = reach.total();
  } else {
    // Maximin and welfare rise with every group's reach, so the intervals' ends carry over.
    const Judge judge(groups, goal);
    const auto value = [&](const auto& of) {
      std::vector<double> by_group(groups.size());
      for (int i = 0; i < reach.groups_size(); ++i)
        by_group[judge.steering()[i]] = of(reach.groups(i));
      return judge.Value(by_group);
    };
    *certificate.mutable_achieved() =
        ToProto(Estimate{value([](auto& group) { return group.fraction(); }),
                         value([](auto& group) { return group.interval().low(); }),
                         value([](auto& group) { return group.interval().high(); })});
  }
  certificate.set_ratio(
      std::min(certificate.achieved().interval().low() / certificate.bound(), 1.0));
  return certificate;
}

}  // namespace fairseed
