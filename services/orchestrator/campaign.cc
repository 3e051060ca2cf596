#include "services/orchestrator/campaign.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "services/common/convert.h"
#include "services/common/enum_names.h"
#include "services/orchestrator/replies.h"

namespace fairseed {
namespace {

absl::StatusOr<v1::SelectResponse::Result> Select(const v1::FindFairSeedsRequest& request,
                                                  v1::Method method, const Steps& steps) {
  v1::SelectRequest select;
  select.set_method(method);
  select.set_k(request.k());
  if (method != v1::METHOD_DEGREE) select.set_random_seed(request.random_seed());
  if (method == v1::METHOD_OPTIMIZE || method == v1::METHOD_FAIR_EMBEDDING) {
    *select.mutable_group_attributes() = request.group_attributes();
  }
  if (method == v1::METHOD_OPTIMIZE || method == v1::METHOD_GREEDY) {
    *select.mutable_diffusion() = request.diffusion();
  }
  if (UsesEmbedding(method)) {
    FS_ASSIGN_OR_RETURN(const auto trained,
                        steps.Train(TrainingFor(request, method), EnumName(method)));
    select.set_vectors(trained.vectors());
    *select.mutable_clustering() = request.clustering();
  }
  return steps.Select(select, EnumName(method));
}

template <typename Request>
absl::StatusOr<v1::Reach> Simulate(const Request& request, const std::vector<NodeId>& seeds,
                                   const Steps& steps, std::string_view subject) {
  v1::SimulateRequest simulate;
  simulate.mutable_seeds()->Add(seeds.begin(), seeds.end());
  *simulate.mutable_group_attributes() = request.group_attributes();
  *simulate.mutable_diffusion() = request.diffusion();
  return steps.Simulate(simulate, request.simulation(), request.random_seed(), subject);
}

// Fills in what a reply says around its reach.
template <typename Request, typename Response>
absl::Status Explain(const Request& request, const v1::Graph& description, const Graph& graph,
                     Response& response) {
  FS_ASSIGN_OR_RETURN(const Probabilities probabilities,
                      ProbabilitiesFor(graph, request.diffusion()));
  *response.mutable_assumptions() = DescribeAssumptions(description, probabilities);
  for (const auto& warnings :
       {ImportWarnings(description), ReachWarnings(response.reach(), description.node_count())}) {
    response.mutable_warnings()->Add(warnings.begin(), warnings.end());
  }
  *response.mutable_graph() = description;
  *response.mutable_request() = request;
  response.set_fairseed_version(FAIRSEED_VERSION);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::FindFairSeedsResponse> RunCall(const v1::FindFairSeedsRequest& request,
                                                  const v1::Graph& graph, const Steps& steps) {
  FS_ASSIGN_OR_RETURN(const auto people, steps.workspace.GetGraph(steps.scope));
  v1::FindFairSeedsResponse response;
  for (const v1::Method method : MethodsOf(request)) {
    FS_ASSIGN_OR_RETURN(const auto selection, Select(request, method, steps));
    v1::MethodResult result;
    result.set_method(method);
    FS_ASSIGN_OR_RETURN(*result.mutable_reach(),
                        Simulate(request, ToVector(selection.seeds()), steps, EnumName(method)));
    for (const NodeId seed : selection.seeds()) result.add_seeds()->set_id(people->ids()[seed]);
    if (selection.unconfirmed()) {
      response.add_warnings(
          absl::StrCat("The sample for ", EnumName(method),
                       " reached its cap before fresh samples confirmed "
                       "its seeds. Better ones may exist; the reach shown is valid even so."));
    }
    if (method == request.method()) {
      *response.mutable_seeds() = result.seeds();
      *response.mutable_reach() = result.reach();
    } else {
      *response.add_comparisons() = result;
    }
    if (method == v1::METHOD_GREEDY) {
      response.set_cost_of_fairness(result.reach().total().fraction() -
                                    response.reach().total().fraction());
    }
  }
  FS_RETURN_IF_ERROR(Explain(request, graph, *people, response));
  return response;
}

absl::StatusOr<v1::EvaluateSeedsResponse> RunCall(const v1::EvaluateSeedsRequest& request,
                                                  const v1::Graph& graph, const Steps& steps) {
  FS_ASSIGN_OR_RETURN(const auto people, steps.workspace.GetGraph(steps.scope));
  FS_ASSIGN_OR_RETURN(const std::vector<NodeId> seeds, SeedNodes(request, *people));
  v1::EvaluateSeedsResponse response;
  FS_ASSIGN_OR_RETURN(*response.mutable_reach(), Simulate(request, seeds, steps, ""));
  if (std::ssize(seeds) < request.seeds_size()) {
    response.add_warnings(absl::StrCat("Of the ", request.seeds_size(), " seeds listed, ",
                                       seeds.size(), " are distinct."));
  }
  FS_RETURN_IF_ERROR(Explain(request, graph, *people, response));
  return response;
}

std::vector<v1::Method> MethodsOf(const v1::FindFairSeedsRequest& request) {
  std::vector<v1::Method> methods = {request.method()};
  const auto add = [&](v1::Method method) {
    if (std::ranges::find(methods, method) == methods.end()) methods.push_back(method);
  };
  add(v1::METHOD_GREEDY);
  for (const int method : request.compare_with()) add(static_cast<v1::Method>(method));
  return methods;
}

bool UsesEmbedding(v1::Method method) {
  return method == v1::METHOD_FAIR_EMBEDDING || method == v1::METHOD_NORMAL_EMBEDDING;
}

v1::TrainRequest TrainingFor(const v1::FindFairSeedsRequest& request, v1::Method method) {
  v1::TrainRequest training;
  training.set_random_seed(request.random_seed());
  v1::EmbeddingOptions& options = *training.mutable_options() = request.embedding();
  if (options.preset() == v1::PRESET_UNSPECIFIED) {
    options.set_preset(method == v1::METHOD_NORMAL_EMBEDDING ? v1::PRESET_AUTOENCODER
                                                             : v1::PRESET_ADVERSARIAL);
  }
  if (options.preset() == v1::PRESET_ADVERSARIAL || options.preset() == v1::PRESET_FAIR_ELAINE) {
    *training.mutable_sensitive_attributes() = request.group_attributes();
  } else {
    options.clear_betas();
  }
  return training;
}

absl::StatusOr<std::vector<NodeId>> SeedNodes(const v1::EvaluateSeedsRequest& request,
                                              const Graph& graph) {
  if (request.seeds().empty()) return absl::InvalidArgumentError("there are no seeds to evaluate");
  std::set<NodeId> seeds;
  std::vector<std::string> unknown;
  for (const v1::Seed& seed : request.seeds()) {
    if (const auto node = graph.ids().Find(seed.id())) {
      seeds.insert(*node);
    } else {
      unknown.push_back(seed.id());
    }
  }
  if (!unknown.empty()) {
    return absl::NotFoundError(
        absl::StrCat("unknown seed: the graph has no one with the id ", QuotedList(unknown)));
  }
  return std::vector(seeds.begin(), seeds.end());
}

}  // namespace fairseed
