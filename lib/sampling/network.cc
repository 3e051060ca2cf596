#include "lib/sampling/network.h"

#include <algorithm>
#include <cmath>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"

namespace fairseed {
namespace {

using Kernel = Network::Kernel;

// From this probability on, a vector of comparisons is cheaper than a logarithm for each live arc.
constexpr double kSkipBelow = 0.08;

uint32_t Width(double probability) {
  return static_cast<uint32_t>(probability * Network::kCertain);
}

// The limits lie beyond all exponential draws, and so give exactly "always" and "never".
Network::Hazard HazardOf(double probability) {
  const double rate = std::clamp(-std::log1p(-probability), 1e-30, 64.0);
  return {static_cast<float>(rate), static_cast<float>(1 / rate)};
}

void PrepareCascade(const Graph& graph, const Probabilities& probabilities, Flow flow,
                    Network& network) {
  const bool shared = probabilities.by_arc.empty();
  const bool uniform = shared && probabilities.options.probability;
  if (uniform && (flow == Flow::kReverse || probabilities.Into(graph, 0) < kSkipBelow)) {
    network.kernel = Kernel::kSkipUniform;
    network.hazards = {HazardOf(probabilities.Into(graph, 0))};
  } else if (shared && !uniform && flow == Flow::kReverse) {
    network.kernel = Kernel::kSkipByDegree;
    network.hazards.resize(network.max_degree + 1);
    for (uint32_t degree = 0; degree <= network.max_degree; ++degree) {
      network.hazards[degree] = HazardOf(probabilities.IntoDegree(degree));
    }
  } else {
    network.kernel = Kernel::kCompare;
    network.widths = HugeVector<uint32_t>(graph.num_arcs());
    if (uniform || flow == Flow::kForward) {
      ParallelFor(graph.num_arcs(),
                  [&](size_t arc) { network.widths[arc] = Width(probabilities.Of(graph, arc)); });
    } else {
      graph.ForEachArc(
          [&](ArcId out, ArcId in) { network.widths[in] = Width(probabilities.Of(graph, out)); });
    }
  }
}

void PrepareThreshold(const Graph& graph, const Probabilities& probabilities, Flow flow,
                      Network& network) {
  // Weights that rounding has carried above 1 are scaled back.
  const std::vector<double> sums = IncomingSums(graph, probabilities);
  const auto width_into = [&](NodeId node, double weight) {
    return Width(weight / std::max(sums[node], 1.0));
  };
  if (flow == Flow::kReverse && probabilities.by_arc.empty()) {
    network.kernel = Kernel::kPickEqual;
    network.widths.resize(graph.num_nodes());
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      network.widths[node] = width_into(node, probabilities.Into(graph, node));
    }
    return;
  }
  if (flow == Flow::kForward) {
    network.kernel = Kernel::kInterval;
    network.widths = HugeVector<uint32_t>(graph.num_arcs());
    network.starts.resize(graph.num_arcs());
  } else {
    network.kernel = Kernel::kPickByEnds;
    network.ends.resize(graph.num_arcs());
  }
  std::vector<uint32_t> used(graph.num_nodes());
  graph.ForEachArc([&](ArcId out, ArcId in) {
    const NodeId target = graph.out().neighbors[out];
    const uint32_t width = width_into(target, probabilities.Of(graph, out));
    if (flow == Flow::kForward) {
      network.starts[out] = used[target];
      network.widths[out] = width;
    } else {
      network.ends[in] = used[target] + width;
    }
    used[target] += width;
  });
}

}  // namespace

Network MakeNetwork(const Graph& graph, const Probabilities& probabilities, Flow flow) {
  Network network{.options = probabilities.options,
                  .arcs = flow == Flow::kForward ? &graph.out() : &graph.in()};
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    network.max_degree = std::max(network.max_degree, network.arcs->degree(node));
  }
  network.accept_widths.reserve(probabilities.accepts.size());
  for (const float accepts : probabilities.accepts) network.accept_widths.push_back(Width(accepts));
  if (probabilities.options.model == Model::kIndependentCascade) {
    PrepareCascade(graph, probabilities, flow, network);
  } else {
    PrepareThreshold(graph, probabilities, flow, network);
  }
  return network;
}

}  // namespace fairseed
