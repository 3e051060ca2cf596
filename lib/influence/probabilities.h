// The diffusion model, and how likely each arc is to pass the word on.
#ifndef FAIRSEED_LIB_INFLUENCE_PROBABILITIES_H_
#define FAIRSEED_LIB_INFLUENCE_PROBABILITIES_H_

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"

namespace fairseed {

struct Posterior;

// Both as in Kempe, Kleinberg and Tardos 2003.
enum class Model {
  kIndependentCascade,  // Each arc gets one try.
  kLinearThreshold,     // A node follows once its active arcs' weights pass a uniform threshold.
};

// The rules of spreading. An option is declared here and in the proto, and lib/campaign/scenario.cc
// converts it. Probabilities and the sampling engines carry this struct, and so can read any field.
struct DiffusionOptions {
  Model model = Model::kIndependentCascade;
  std::optional<double> probability;  // For every arc.
  bool weighted_cascade = false;      // Even if the graph has a log or columns that say otherwise.
  std::optional<double> viral_coefficient;  // Scales weighted cascade; see ViralCoefficient.
  std::optional<int> max_hops;  // How many arcs from a seed the word may go; at least 0.
  // The probability that a seed accepts: one for all, or each person's from an attribute. One who
  // declines is an ordinary person, who may be reached and pass the word on.
  std::optional<double> acceptance;
  std::string acceptance_attribute;
  std::vector<NodeId> engaged;  // People who have accepted already.
  // People who have heard already, ascending. They count as reached, pass nothing on, and must not
  // be seeds.
  std::vector<NodeId> reached;
  // The rest need a learned model, for its delays. Times are in microseconds.
  std::optional<double> within;  // Only those who are reached by then count. It excludes max_hops.
  // Ascending: people who adopted this long ago, and have only their later tries left. The caller
  // makes them seeds.
  std::vector<std::pair<NodeId, double>> spreaders;

  uint32_t hop_limit() const { return max_hops.value_or(kMaxNodes); }
};

// In order of precedence.
enum class ProbabilitySource {
  kUniform,           // DiffusionOptions::probability.
  kViralCoefficient,  // Weighted cascade, scaled to DiffusionOptions::viral_coefficient.
  kLog,               // Learned from the graph's log. The caller supplies them, in `by_arc`.
  kColumn,            // The column "probability".
  kShares,            // (shares + 1) / (exposures + 1 / r), with r the whole graph's rate.
  kWeightedCascade,   // 1 / the in-degree of the arc's target.
};

// DiffusionOptions applied to one graph.
struct Probabilities {
  DiffusionOptions options;
  ProbabilitySource source = ProbabilitySource::kWeightedCascade;
  std::vector<float> by_arc;  // Over Graph::out(). If not empty, it decides.
  double scale = 1;           // Multiplies them all; 0 to 1.
  double in_weight = 1;  // Under weighted cascade, the sum into a node, as far as its arcs allow.
  std::vector<float> accepts;  // The probability by node; empty if every seed accepts.
  std::shared_ptr<const Posterior> posterior;  // Set if they are the mean of a learned model.

  // Of every arc into `node`, where there are none by arc.
  double Into(const Graph& graph, NodeId node) const { return IntoDegree(graph.in().degree(node)); }
  double IntoDegree(uint32_t degree) const {
    return options.probability ? scale * *options.probability
                               : scale * std::min(in_weight / std::max(degree, 1U), 1.0);
  }
  // Of the arc at position `arc` of graph.out().
  double Of(const Graph& graph, ArcId arc) const {
    return by_arc.empty() ? Into(graph, graph.out().neighbors[arc]) : scale * by_arc[arc];
  }

  // Multiplies each arc's probability by its factor, from 0 to 1.
  void Multiply(const Graph& graph, std::vector<float> factors);
};

// INVALID_ARGUMENT for a probability outside 0..1 or missing on some edges, for more shares than
// exposures, and for threshold weights into one node that sum above 1 by more than rounding.
absl::StatusOr<Probabilities> ResolveProbabilities(const Graph& graph,
                                                   const DiffusionOptions& options);

// The people whom an adopter directly brings in, on average over those who have an edge.
double ViralCoefficient(const Graph& graph, double sum_of_probabilities);

struct SmoothedRates {
  double overall = 0;
  std::vector<float> by_arc;
};

// The mean of a beta posterior whose prior is the overall rate, and weighs as much as one share. An
// arc with a NaN gets the overall rate.
SmoothedRates SmoothRates(const std::vector<float>& shares, const std::vector<float>& exposures);

// The sum of the probabilities of the arcs into each node.
std::vector<double> IncomingSums(const Graph& graph, const Probabilities& probabilities);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_INFLUENCE_PROBABILITIES_H_
