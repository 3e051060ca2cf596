#include "lib/selection/greedy.h"

#include "lib/base/random.h"
#include "lib/selection/search/growth.h"
#include "lib/selection/search/lazy_greedy.h"

namespace fairseed {
namespace {

void Fill(Coverage& coverage, const Control& control) {
  const auto gain = [&](Candidate c) { return TotalGain(coverage, c); };
  const std::vector<Candidate> required = coverage.seeds();
  std::vector<Candidate> best;
  int32_t most = -1;
  for (const double cost_weight : CostWeights(coverage.rules())) {
    if (most >= 0 && control.out_of_time()) break;
    coverage.Assign(required);
    AddGreedily(coverage, gain, cost_weight, control);
    if (coverage.covered()[0] <= most) continue;
    most = coverage.covered()[0];
    best = coverage.seeds();
    if (CostAloneWillDo(coverage)) break;
  }
  coverage.Assign(best);
}

}  // namespace

absl::StatusOr<Selection> Greedy(const SampleSource& source, const SeedRules& rules,
                                 uint64_t random_seed, const Control& control, Effort effort) {
  const auto solve = [&](Coverage& coverage, const Evidence&, const Control&) {
    Fill(coverage, control);
  };
  SamplePool pool(source, rules, StreamKey(random_seed, Purpose::kSelectionSamples));
  return StopAndStare(pool, Judge(source.groups(), {.kind = Goal::Kind::kReach}),
                      {.solve = solve, .effort = effort}, control);
}

}  // namespace fairseed
