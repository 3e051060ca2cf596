// The optimizer, with its certificate. Under a time limit, diversity's floors get three tenths of
// the time, and the certificate a fifth of the rest.

#include <algorithm>
#include <set>

#include "lib/campaign/methods/task.h"
#include "lib/campaign/objective_table.h"
#include "lib/campaign/selection_options.h"
#include "lib/selection/certificate/certificate.h"
#include "lib/selection/objective/diversity.h"

namespace fairseed {

absl::StatusOr<SelectionResult> SelectByOptimizing(const SelectionTask& task) {
  const internal::SelectRequest& request = task.request;
  OptimizerOptions options{.rules = task.rules,
                           .random_seed = request.random_seed(),
                           .frontier = request.frontier(),
                           .accuracy = task.accuracy};
  for (const NodeId node :
       std::set(request.previous().nodes().begin(), request.previous().nodes().end())) {
    if (node < task.graph.num_nodes() && task.rules.Allows(node)) options.previous.push_back(node);
  }
  for (const double budget : request.lower_budgets())
    options.lower_budgets.push_back(std::llround(budget * kCostUnits));
  if (options.frontier < 0 || options.frontier == 1)
    return absl::InvalidArgumentError("a frontier has two ends");
  FS_ASSIGN_OR_RETURN(options.goal, GoalFor(task.groups, request.objective(), request.targets()));
  std::vector<double>& floors = options.goal.floors;
  FS_ASSIGN_OR_RETURN(const ObjectiveRow* row, FindObjective(request.objective()));
  if (row->own_floors) {
    FS_ASSIGN_OR_RETURN(const auto probabilities, task.probabilities());
    FS_ASSIGN_OR_RETURN(
        const std::vector<double> own,
        DiversityFloors(task.graph, probabilities, task.groups, task.rules, options.random_seed,
                        task.control.Within(0.3), task.accuracy));
    floors.resize(own.size());
    for (size_t g = 0; g < floors.size(); ++g) floors[g] = std::max(floors[g], own[g]);
  }
  FS_ASSIGN_OR_RETURN(const auto source, task.source(request.grouping()));
  absl::StatusOr<Certificate> certificate;
  if (request.certify()) {
    options.beside = [&](const Selection& selection, const SamplePool& samples) {
      certificate = Certify(*source, options, selection, task.control, &samples);
    };
  }
  const auto selection =
      Optimize(*source, options, task.control.Within(request.certify() ? 0.8 : 1));
  FS_ASSIGN_OR_RETURN(SelectionResult result, SampledResult(selection));
  // The margins on targets cost reach, which greedy's seeds do not pay if they happen to meet them.
  result.set_may_trail_greedy(!selection->confirmed || options.goal.has_targets());
  for (const size_t g : task.groups.Steering()) {
    if (!floors.empty()) result.add_floors(floors[g]);
  }
  if (request.certify()) {
    if (certificate.ok()) {
      result.mutable_certificate()->set_bound(certificate->bound);
      result.mutable_certificate()->set_confidence(kCertificateConfidence);
      result.set_floors_out_of_reach(certificate->floors_out_of_reach);
      result.set_parity_out_of_reach(certificate->bands_out_of_reach);
    } else if (!task.control.NoteCut(absl::IsDeadlineExceeded(certificate.status()))) {
      return certificate.status();
    }
  }
  return result;
}

}  // namespace fairseed
