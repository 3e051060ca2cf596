#include "lib/influence/probabilities.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/graph/people.h"

namespace fairseed {
namespace {

std::string NameEdge(const Graph& graph, ArcId arc) {
  const std::vector<ArcId>& offsets = graph.out().offsets;
  const NodeId source = std::ranges::upper_bound(offsets, arc) - offsets.begin() - 1;
  return absl::StrCat("the edge from ", Quoted(graph.ids()[source]), " to ",
                      Quoted(graph.ids()[graph.out().neighbors[arc]]));
}

absl::Status CheckColumn(const Graph& graph, const std::vector<float>& values) {
  const auto bad = std::ranges::find_if(values, [](float p) { return !(p >= 0 && p <= 1); });
  if (bad == values.end()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(NameEdge(graph, bad - values.begin()),
                   " has no probability in 0..1, though the graph has a column of them; fill it "
                   "in, or choose one probability for all edges or weighted cascade"));
}

absl::Status CheckShares(const Graph& graph, const std::vector<float>& shares,
                         const std::vector<float>& exposures) {
  for (ArcId arc = 0; arc < shares.size(); ++arc) {
    if (shares[arc] > exposures[arc]) {
      return absl::InvalidArgumentError(absl::StrCat(NameEdge(graph, arc), " has ", shares[arc],
                                                     " shares of ", exposures[arc], " exposures"));
    }
  }
  return absl::OkStatus();
}

// The sum of probabilities into each node that gives this viral coefficient. No arc exceeds 1, so a
// node with fewer arcs than that sum gets less, and the others make up for it.
absl::StatusOr<double> InWeightFor(const Graph& graph, double viral_coefficient) {
  const double most = ViralCoefficient(graph, graph.num_arcs());
  if (!(viral_coefficient >= 0 && viral_coefficient <= most)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the viral coefficient is ", viral_coefficient, "; it must be from 0 to ",
                     most, ", the number of people whom one person influences on average"));
  }
  if (viral_coefficient == 0) return 0;
  double left = viral_coefficient / most * graph.num_arcs();
  std::vector<NodeId> open(graph.num_nodes());
  std::iota(open.begin(), open.end(), 0);
  for (double weight = 0;; ++weight) {
    std::erase_if(open, [&](NodeId node) { return graph.in().degree(node) <= weight; });
    if (open.empty()) return weight;
    if (left <= open.size()) return weight + left / open.size();
    left -= open.size();
  }
}

absl::Status CheckThresholdWeights(const Graph& graph, const Probabilities& probabilities) {
  const std::vector<double> sums = IncomingSums(graph, probabilities);
  for (NodeId node = 0; node < sums.size(); ++node) {
    // Admits 0.167 six times, and any number of weights rounded to six places.
    const uint32_t arcs = graph.in().degree(node);
    if (sums[node] > 1.0025 + 5e-7 * arcs) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the weights of the ", arcs, " edges into ", Quoted(graph.ids()[node]), " sum to ",
          sums[node], "; under the linear threshold model they may sum to at most 1"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<float>> Acceptance(const Graph& graph, const DiffusionOptions& options) {
  std::vector<float> acceptance;
  if (options.acceptance) {
    if (!(*options.acceptance >= 0 && *options.acceptance <= 1)) {
      return absl::InvalidArgumentError(absl::StrCat("the probability that a seed accepts is ",
                                                     *options.acceptance, "; it must be in 0..1"));
    }
    acceptance.assign(graph.num_nodes(), static_cast<float>(*options.acceptance));
  } else if (!options.acceptance_attribute.empty()) {
    FS_ASSIGN_OR_RETURN(const auto numbers, NumbersOf(graph, options.acceptance_attribute, 1));
    acceptance.assign(numbers.begin(), numbers.end());
  }
  for (const NodeId node : options.engaged) {
    if (node < acceptance.size()) acceptance[node] = 1;
  }
  return acceptance;
}

}  // namespace

double ViralCoefficient(const Graph& graph, double sum_of_probabilities) {
  size_t linked = 0;
  for (NodeId node = 0; node < graph.num_nodes(); ++node)
    linked += graph.in().degree(node) > 0 || graph.out().degree(node) > 0;
  return sum_of_probabilities / std::max<size_t>(linked, 1);
}

SmoothedRates SmoothRates(const std::vector<float>& shares, const std::vector<float>& exposures) {
  const auto known = [&](ArcId arc) { return !std::isnan(shares[arc] + exposures[arc]); };
  double all_shares = 0.5;
  double all_exposures = 1;
  for (ArcId arc = 0; arc < shares.size(); ++arc) {
    if (!known(arc)) continue;
    all_shares += shares[arc];
    all_exposures += exposures[arc];
  }
  const double rate = all_shares / all_exposures;
  std::vector<float> rates(shares.size());
  for (ArcId arc = 0; arc < rates.size(); ++arc) {
    rates[arc] = known(arc) ? (shares[arc] + 1) / (exposures[arc] + 1 / rate) : rate;
  }
  return {rate, std::move(rates)};
}

void Probabilities::Multiply(const Graph& graph, std::vector<float> factors) {
  for (ArcId arc = 0; arc < factors.size(); ++arc) factors[arc] *= Of(graph, arc);
  by_arc = std::move(factors);
  scale = 1;
}

absl::StatusOr<Probabilities> ResolveProbabilities(const Graph& graph,
                                                   const DiffusionOptions& options) {
  Probabilities result{.options = options};
  if (options.max_hops.value_or(0) < 0) {
    return absl::InvalidArgumentError("the deadline in hops is negative");
  }
  FS_ASSIGN_OR_RETURN(result.accepts, Acceptance(graph, options));
  const EdgeColumn* column = graph.FindEdgeColumn(kProbabilityColumn);
  const EdgeColumn* shares = graph.FindEdgeColumn(kSharesColumn);
  const EdgeColumn* exposures = graph.FindEdgeColumn(kExposuresColumn);
  if (options.probability) {
    result.source = ProbabilitySource::kUniform;
    if (!(*options.probability >= 0 && *options.probability <= 1)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the probability is ", *options.probability, "; it must be in 0..1"));
    }
  } else if (options.viral_coefficient) {
    result.source = ProbabilitySource::kViralCoefficient;
    FS_ASSIGN_OR_RETURN(result.in_weight, InWeightFor(graph, *options.viral_coefficient));
  } else if (!graph.log().empty() && !options.weighted_cascade) {
    result.source = ProbabilitySource::kLog;
  } else if (column != nullptr && !options.weighted_cascade) {
    result.source = ProbabilitySource::kColumn;
    FS_RETURN_IF_ERROR(CheckColumn(graph, column->values));
    result.by_arc = column->values;
  } else if (shares != nullptr && exposures != nullptr && !options.weighted_cascade) {
    result.source = ProbabilitySource::kShares;
    FS_RETURN_IF_ERROR(CheckShares(graph, shares->values, exposures->values));
    result.by_arc = SmoothRates(shares->values, exposures->values).by_arc;
  }
  if (options.model == Model::kLinearThreshold &&
      result.source != ProbabilitySource::kWeightedCascade &&
      result.source != ProbabilitySource::kLog) {
    FS_RETURN_IF_ERROR(CheckThresholdWeights(graph, result));
  }
  return result;
}

std::vector<double> IncomingSums(const Graph& graph, const Probabilities& probabilities) {
  std::vector<double> sums(graph.num_nodes());
  for (ArcId arc = 0; arc < graph.num_arcs(); ++arc) {
    sums[graph.out().neighbors[arc]] += probabilities.Of(graph, arc);
  }
  return sums;
}

}  // namespace fairseed
