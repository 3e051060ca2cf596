#include "lib/selection/greedy.h"

#include <algorithm>
#include <memory>

#include "lib/base/random.h"
#include "lib/selection/search/growth.h"
#include "lib/selection/search/lazy_greedy.h"

namespace fairseed {
namespace {

// `new_gate` makes the `admit` of AddGreedily for each run.
template <typename NewGate>
void Fill(Coverage& coverage, const NewGate& new_gate, const Control& control) {
  const auto gain = [&](Candidate c) { return TotalGain(coverage, c); };
  const std::vector<Candidate> required = coverage.seeds();
  std::vector<Candidate> best;
  int32_t most = -1;
  for (const double cost_weight : CostWeights(coverage.rules())) {
    if (most >= 0 && control.out_of_time()) break;
    coverage.Assign(required);
    AddGreedily(coverage, gain, cost_weight, control, new_gate());
    if (coverage.covered()[0] <= most) continue;
    most = coverage.covered()[0];
    best = coverage.seeds();
    if (CostAloneWillDo(coverage)) break;
  }
  coverage.Assign(best);
}

absl::StatusOr<Selection> Run(const SampleSource& source, const SeedRules& rules,
                              uint64_t random_seed, const Solver& solver, const Control& control) {
  SamplePool pool(source, rules, StreamKey(random_seed, Purpose::kSelectionSamples));
  return StopAndStare(pool, Judge(source.groups(), {.kind = Goal::Kind::kReach}), solver, control);
}

}  // namespace

absl::StatusOr<Selection> Greedy(const SampleSource& source, const SeedRules& rules,
                                 uint64_t random_seed, const Control& control, Effort effort) {
  const auto solve = [&](Coverage& coverage, const Evidence&, const Control&) {
    Fill(coverage, [] { return [](Candidate) { return true; }; }, control);
  };
  return Run(source, rules, random_seed, {.solve = solve, .effort = effort}, control);
}

absl::StatusOr<Selection> FillQuotas(const SampleSource& source, const SeedRules& rules,
                                     std::span<const Quota> quotas, uint64_t random_seed,
                                     const Control& control, Effort effort) {
  std::vector<uint32_t> quota_of(source.graph().num_nodes(), quotas.size());
  for (size_t i = 0; i < quotas.size(); ++i) {
    for (const NodeId node : quotas[i].people) quota_of[node] = i;
  }
  std::vector<NodeId> people;
  for (NodeId node = 0; node < quota_of.size(); ++node) {
    if (rules.Allows(node)) people.push_back(node);
  }
  const auto solve = [&](Coverage& coverage, const Evidence&, const Control&) {
    const auto new_gate = [&] {
      return [&, taken = std::make_shared<std::vector<size_t>>(quotas.size())](Candidate c) {
        const uint32_t quota = quota_of[coverage.node(c)];
        return quota < quotas.size() && (*taken)[quota]++ < quotas[quota].count;
      };
    };
    Fill(coverage, new_gate, control);
    AddGreedily(coverage, [&](Candidate c) { return TotalGain(coverage, c); }, 0.5, control);
  };
  return Run(source, rules, random_seed,
             {.solve = solve, .candidates = [&] { return people; }, .effort = effort}, control);
}

}  // namespace fairseed
