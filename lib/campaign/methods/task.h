// What a method is given, and how it gives its seeds back.
#ifndef FAIRSEED_LIB_CAMPAIGN_METHODS_TASK_H_
#define FAIRSEED_LIB_CAMPAIGN_METHODS_TASK_H_

#include <functional>
#include <memory>
#include <vector>

#include "lib/base/status_macros.h"
#include "lib/campaign/method_table.h"
#include "lib/estimation/budget.h"
#include "lib/sampling/sample_source.h"
#include "lib/selection/clustering/cluster_selection.h"
#include "lib/selection/selection.h"

namespace fairseed {

// The request has only the fields that the method's row says it respects.
struct SelectionTask {
  const internal::SelectRequest& request;
  const Graph& graph;
  const Groups& groups;
  SeedRules rules;
  Accuracy accuracy;
  NodeVectors vectors;  // For a method that embeds.
  Control control;
  // These do their work when they are called.
  std::function<absl::StatusOr<std::unique_ptr<SampleSource>>(const internal::Grouping&)> source;
  std::function<absl::StatusOr<Probabilities>()> probabilities;

  ClusterOptions cluster_options() const {
    ClusterOptions options{.rules = rules, .random_seed = request.random_seed()};
    if (request.clustering().clusters() > 0) options.clusters = request.clustering().clusters();
    return options;
  }
};

inline absl::StatusOr<SelectionResult> ToResult(const absl::StatusOr<std::vector<NodeId>>& seeds) {
  FS_RETURN_IF_ERROR(seeds.status());
  SelectionResult result;
  result.mutable_seeds()->mutable_nodes()->Add(seeds->begin(), seeds->end());
  return result;
}

inline absl::StatusOr<SelectionResult> SampledResult(const absl::StatusOr<Selection>& selection) {
  FS_RETURN_IF_ERROR(selection.status());
  FS_ASSIGN_OR_RETURN(SelectionResult result, ToResult(selection->seeds));
  result.set_unconfirmed(!selection->confirmed);
  for (const auto& [plans, field] : {std::pair{&selection->frontier, result.mutable_frontier()},
                                     {&selection->departures, result.mutable_departures()},
                                     {&selection->cheaper, result.mutable_cheaper()}}) {
    for (const std::vector<NodeId>& seeds : *plans)
      field->Add()->mutable_nodes()->Add(seeds.begin(), seeds.end());
  }
  return result;
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_METHODS_TASK_H_
