#include "services/orchestrator/calls/target_reach.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/base/errors.h"
#include "lib/base/reason.h"
#include "lib/campaign/people_lists.h"
#include "lib/campaign/selection_options.h"
#include "lib/report/head_counts.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

// A plan's size is its number of seeds, or its cost in the largest unit that divides all costs.
class Sizes {
 public:
  explicit Sizes(const SeedRules& rules) : rules_(rules) {
    const auto required = std::ssize(rules.required);
    least = std::max<int64_t>(required, 1);
    most = static_cast<int64_t>(rules.k);
    if (!rules.has_budget()) return;
    int64_t cheapest = INT64_MAX;
    double all = 0;
    for (NodeId node = 0; node < rules.costs.size(); ++node) {
      if (!rules.Allows(node)) continue;
      unit_ = std::gcd(unit_, rules.Cost(node));
      cheapest = std::min(cheapest, rules.Cost(node));
      all += rules.Cost(node);
    }
    unit_ = std::max<int64_t>(unit_, 1);
    least = std::max(rules.Cost(rules.required), cheapest) / unit_;
    most = static_cast<int64_t>(std::min<double>(rules.budget, all)) / unit_;
    each = std::llround(all / rules.costs.size() / unit_);
  }

  int64_t Of(std::span<const NodeId> seeds) const {
    return rules_.has_budget() ? rules_.Cost(seeds) / unit_ : std::ssize(seeds);
  }
  void Give(int64_t size, Contender& contender) const {
    if (rules_.has_budget()) {
      contender.selection.mutable_constraints()->set_budget(size * unit_ / kCostUnits);
    } else {
      contender.selection.set_k(static_cast<int>(size));
    }
  }

  int64_t least;
  int64_t most;
  int64_t each = 1;  // Of one seed, on average.

 private:
  const SeedRules& rules_;
  int64_t unit_ = 0;
};

double LeastOf(const v1::Reach& reach) {
  return reach.has_worst_group() ? reach.worst_group().fraction() : reach.total().fraction();
}

absl::Status OutOfReach(double target, const v1::MethodResult& most) {
  const v1::Reach& reach = most.reach();
  return kTargetOutOfReach(
      "a reach of ", PrecisePercent(target), "% is out of reach: with the most that is allowed, ",
      Thousands(most.seeds_size()), most.seeds_size() == 1 ? " seed" : " seeds",
      most.has_cost() ? " at a cost of " + Amount(most.cost()) : "", ", ",
      reach.has_worst_group() ? InProse(reach.worst_group()) : "the audience", " gets ",
      Percent(LeastOf(reach)), "%");
}

}  // namespace

absl::Status OpenLimits(v1::FindFairSeedsRequest& request, const Graph& graph) {
  const std::string option = OptionName("target_reach");
  if (!(request.target_reach() > 0 && request.target_reach() < 1))
    return InvalidArgument(
        option, " is a share of each group, and must be more than none and less than all of it");
  if (request.method() > v1::METHOD_OPTIMIZE || request.targets().ByteSizeLong() > 0 ||
      (request.objective() != v1::OBJECTIVE_UNSPECIFIED &&
       request.objective() != v1::OBJECTIVE_MAXIMIN))
    return InvalidArgument(
        option, " is about the worst group, and so takes no other method, objective or target");
  if (request.constraints().has_quota() || request.frontier() != 0 || request.has_previous() ||
      request.has_time_limit()) {
    return InvalidArgument(
        option,
        " tries plans of several sizes, and so takes no quota, frontier, "
        "previous plan or time limit; pass the size that it finds to another call");
  }
  if (!request.constraints().cost_attribute().empty()) {
    if (!request.constraints().has_budget()) request.mutable_constraints()->set_budget(kMostBudget);
    return absl::OkStatus();
  }
  if (request.k() != 0) return absl::OkStatus();
  std::vector<std::string> ids = ToVector(request.audience().reached());
  for (const v1::Adoption& row : request.audience().adoptions()) ids.push_back(row.id());
  FS_ASSIGN_OR_RETURN(const Listed reached, FindListed(graph, ids, "people who have been reached"));
  v1::Constraints exclusions = request.constraints();
  exclusions.clear_must_include();
  exclusions.clear_engaged();
  std::vector<Warning> later;
  FS_ASSIGN_OR_RETURN(
      const SeedRules rules,
      RulesFor(graph, exclusions, 1, ListToBits(reached.people, graph.num_nodes()), later));
  request.set_k(
      static_cast<int>(std::min<size_t>(FreeChoices(graph.num_nodes(), rules).size(), kMaxSeeds)));
  return absl::OkStatus();
}

absl::Status SizeForTarget(double target, std::span<Contender> contenders, const Graph& graph,
                           CampaignRun& run) {
  if (!run.campaign().reached.empty()) {
    FS_ASSIGN_OR_RETURN(const v1::MethodResult alone, run.Score({}, 1, "the first wave"));
    if (LeastOf(alone.reach()) >= target) {
      return InvalidArgument(
          "a reach of ", PrecisePercent(target),
          "% takes no further seeds: the first wave alone gives every group at least ",
          Percent(LeastOf(alone.reach())), "%");
    }
  }
  Contender trial = contenders[0];
  Contender greedy = contenders[1];
  trial.selection.set_certify(false);
  std::vector<Warning> known;
  FS_ASSIGN_OR_RETURN(const SeedRules rules,
                      RulesFor(graph, trial.selection.constraints(), trial.selection.k(),
                               trial.selection.reached(), known));
  const Sizes sizes(rules);
  struct Tried {
    int64_t size;
    double reach;
  };
  Tried low{sizes.least - 1, 0};  // The largest that falls short.
  std::optional<Tried> high;      // The smallest plan that does not.
  constexpr int kMostGrowth = 8;
  for (int64_t size = std::min(sizes.least + kMostGrowth * sizes.each, sizes.most);;) {
    sizes.Give(size, trial);
    sizes.Give(size, greedy);
    FS_ASSIGN_OR_RETURN(const CampaignRun::Outcome outcome, run.Run(trial, run.SeedsOf(greedy)));
    if (const double reach = LeastOf(outcome.result.reach()); reach >= target) {
      high = {sizes.Of(outcome.seeds()), reach};
      sizes.Give(size, contenders[0]);
    } else if (size >= sizes.most) {
      return OutOfReach(target, outcome.result);
    } else {
      low = {size, reach};
    }
    if (!high) {  // Returns diminish, so this aims well beyond what proportion would ask.
      const double lack = target / (low.reach + 1e-12);
      const double next = size * std::clamp<double>(lack * lack, 1.1, kMostGrowth) + 1;
      size = static_cast<int64_t>(std::min<double>(next, sizes.most));
      continue;
    }
    const int64_t between = high->size - low.size;
    if (between <= std::max<int64_t>(high->size / 100, 1)) break;
    const double share = std::clamp((target - low.reach) / (high->reach - low.reach), 0.1, 0.9);
    size = low.size + std::clamp<int64_t>(std::llround(share * between), 1, between - 1);
  }
  for (Contender& other : contenders.subspan(1)) sizes.Give(high->size, other);
  return absl::OkStatus();
}

}  // namespace fairseed
