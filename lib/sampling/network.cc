#include "lib/sampling/network.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"
#include "lib/influence/posterior.h"
#include "lib/sampling/slots.h"

namespace fairseed {
namespace {

using Kernel = Network::Kernel;

// From this probability on, a vector of comparisons is cheaper than a logarithm for each live arc.
constexpr double kSkipBelow = 0.3;

uint32_t Width(double probability) {
  return static_cast<uint32_t>(probability * Network::kCertain);
}

Network::Pace PaceFor(double probability) {
  return PaceOf(probability < 1 ? HazardOf(probability) : INFINITY);
}

// The probability of every arc, if they are all the same.
std::optional<double> Uniform(const Graph& graph, const Probabilities& probabilities) {
  const std::vector<float>& by_arc = probabilities.by_arc;
  if (by_arc.empty()) {
    if (!probabilities.options.probability) return std::nullopt;
    return probabilities.IntoDegree(1);
  }
  if (std::ranges::adjacent_find(by_arc, std::not_equal_to()) != by_arc.end()) return std::nullopt;
  return probabilities.Of(graph, 0);
}

std::vector<uint32_t> WidthsOfArcs(const Graph& graph, const Probabilities& probabilities,
                                   Flow flow) {
  std::vector<uint32_t> widths = HugeVector<uint32_t>(graph.num_arcs());
  if (flow == Flow::kForward) {
    ParallelFor(widths.size(),
                [&](size_t arc) { widths[arc] = Width(probabilities.Of(graph, arc)); });
  } else {
    graph.ForEachArc(
        [&](ArcId out, ArcId in) { widths[in] = Width(probabilities.Of(graph, out)); });
  }
  return widths;
}

// Reverse walks are short, and always gain by going side by side. Cascades gain where few arcs are
// live.
bool PaysToDealSlots(const Probabilities& probabilities, std::span<const uint32_t> widths,
                     Flow flow) {
  if (widths.size() > kMaxArcsForSlots || probabilities.options.within) return false;
  if (flow == Flow::kReverse) return true;
  if (probabilities.by_arc.empty() && widths.size() > kMaxArcsOfWeightedCascade) return false;
  const uint64_t sum = std::accumulate(widths.begin(), widths.end(), uint64_t{0});
  return sum < kSkipBelow * Network::kCertain * widths.size();
}

void PrepareCascade(const Graph& graph, Probabilities probabilities, Flow flow, Network& network) {
  const std::optional<double> uniform = Uniform(graph, probabilities);
  if (uniform && !probabilities.options.within &&
      (flow == Flow::kReverse || *uniform < kSkipBelow)) {
    network.kernel = Kernel::kSkipUniform;
    network.uniform = *uniform;
    network.paces = {PaceFor(*uniform)};
  } else if (probabilities.by_arc.empty() && flow == Flow::kReverse) {
    network.kernel = Kernel::kSkipByDegree;
    for (uint32_t degree = 0; degree <= network.max_degree; ++degree)
      network.paces.push_back(PaceFor(probabilities.IntoDegree(degree)));
  } else {
    std::vector<uint32_t> widths = WidthsOfArcs(graph, probabilities, flow);
    const bool deals = PaysToDealSlots(probabilities, widths, flow);
    network.kernel = deals ? Kernel::kSkipSlots : Kernel::kCompare;
    probabilities = {};  // Its memory goes to the slots.
    if (deals) DealSlots(widths, network);
    if (!deals || flow == Flow::kForward) network.widths = std::move(widths);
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

float Network::Delay(NodeId node, NodeId neighbor, uint64_t key) const {
  if (flow == Flow::kReverse) std::swap(node, neighbor);
  const Delays& delays = posterior->model->delays;
  const double share = Random(SubKey(Mix64(key), uint64_t{node} << 32 | neighbor)).Unit();
  const auto found = std::ranges::lower_bound(options.spreaders, std::pair(node, 0.0));
  if (found == options.spreaders.end() || found->first != node) return delays.Quantile(share);
  const double past = delays.ShareBefore(found->second);
  return std::max(delays.Quantile(past + share * (1 - past)) - found->second, 1.0);
}

Network MakeNetwork(const Graph& graph, Probabilities probabilities, Flow flow) {
  Network network{.options = probabilities.options,
                  .flow = flow,
                  .arcs = flow == Flow::kForward ? &graph.out() : &graph.in(),
                  .posterior = probabilities.posterior};
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    network.max_degree = std::max(network.max_degree, network.arcs->degree(node));
  }
  network.accept_widths.reserve(probabilities.accepts.size());
  for (const float accepts : probabilities.accepts) network.accept_widths.push_back(Width(accepts));
  if (!network.options.reached.empty()) network.reached.resize(graph.num_nodes());
  for (const NodeId node : network.options.reached) network.reached[node] = true;
  switch (probabilities.options.model) {
    case Model::kIndependentCascade:
      PrepareCascade(graph, std::move(probabilities), flow, network);
      break;
    case Model::kLinearThreshold:
      PrepareThreshold(graph, probabilities, flow, network);
  }
  return network;
}

}  // namespace fairseed
