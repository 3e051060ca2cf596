// How accurate a sampled answer is to be, and what it may cost. Selection, the certificate and the
// estimates all size their samples by these two, and count work in the same unit.
#ifndef FAIRSEED_LIB_ESTIMATION_BUDGET_H_
#define FAIRSEED_LIB_ESTIMATION_BUDGET_H_

#include <algorithm>
#include <utility>

#include "lib/base/control.h"
#include "lib/graph/graph.h"

namespace fairseed {

// Sampling goes on until a figure's relative error is at most `epsilon`, with probability
// 1 - `delta`. The cost goes as 1 / epsilon^2.
struct Accuracy {
  double epsilon = 0.04;
  double delta = 0.05;

  // For a figure that decides something, and for one that is only shown beside the answer.
  Accuracy Finer() const { return {epsilon / 2, delta}; }
  Accuracy Coarser() const { return {epsilon * 2, delta}; }
};

// The efforts of a request.
inline constexpr Accuracy kQuick{0.08};
inline constexpr Accuracy kStandard;
inline constexpr Accuracy kThorough{0.015};

// The cost model. Work is counted and not timed, so that every machine decides alike. Its unit is
// the visit of one person, some 10 ns; starting, storing or counting a sample costs about two.
inline double WorkOf(double visits, double samples) { return visits + 2 * samples; }

// A few passes over the arcs, as it takes to prepare them for one flow or to sum their walks.
inline double WorkOfPreparing(const Graph& graph) { return graph.num_arcs() / 2.0; }

struct Budget {
  // Sampling has to earn its cost beyond about that of a few passes over the graph.
  static Budget For(const Graph& graph, Accuracy accuracy, Control control) {
    const double scale = 1 / (accuracy.epsilon * accuracy.epsilon);
    return {.first = 1000 * scale,
            .usual = (4e6 + graph.num_arcs()) / 200 * scale,
            .most = std::max(0x1p29, 400.0 * graph.num_nodes()),
            .control = std::move(control)};
  }

  double first = 0;  // Too little work to be worth saving, so every loop begins with it.
  double usual = 0;  // Beyond this, a loop settles for less than its accuracy.
  double most = 0;   // Here it stops, and its result says so.
  Control control;   // The deadline, and the latch that tells whether that cut any part short.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_ESTIMATION_BUDGET_H_
