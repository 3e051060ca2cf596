// Upper bounds on what any seeds cover of a sample, from the dual of the coverage LP.
//
// Give each sample j a worth c_j and any y_j in [0, 1]. No seeds within the rules cover more worth
// than sum(c_j (1 - y_j)) plus the most that seeds can collect when each gets c_j y_j from every
// sample that holds them. Every y gives a true bound, so no solver is needed: Frank-Wolfe steps on
// a smoothed, fractional choice of seeds lead to good ones.
#ifndef FAIRSEED_LIB_SELECTION_RELAXATION_H_
#define FAIRSEED_LIB_SELECTION_RELAXATION_H_

#include <cstdint>
#include <span>
#include <vector>

#include "lib/selection/sample_pool.h"

namespace fairseed {

class Relaxation {
 public:
  // Starts from the choice `seeds`. `pool` must outlive it.
  Relaxation(const SamplePool& pool, std::span<const NodeId> seeds);

  // Takes one step, and returns a bound on the sum of weights[g] times the share of group g's
  // samples that are covered. The weights are at least 0.
  double Step(std::span<const double> weights);

  // By group, the share that the fractional choice covered before the last step.
  std::span<const double> covered() const { return covered_; }

  // The elementary operations of one step.
  int64_t work() const;

 private:
  struct Pick {
    std::vector<NodeId> nodes;
    double cost = 0;
    double bound = 0;
  };

  // The best free choices, when each unit of cost has this price.
  Pick Choose(double price);
  // Moves the choice toward the best one for scores_, and returns a bound on what that collects.
  double Advance();

  const SamplePool& pool_;
  std::vector<NodeId> free_;  // The free choices that are in any sample.
  size_t places_;
  double money_;
  int steps_ = 0;
  std::vector<float> choice_;   // By node, 0 to 1; above that for the required.
  std::vector<double> scores_;  // By node.
  std::vector<double> covered_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_RELAXATION_H_
