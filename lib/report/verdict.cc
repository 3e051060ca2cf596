#include "lib/report/verdict.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/report/describe_trends.h"
#include "lib/report/head_counts.h"
#include "lib/report/phrases.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

using absl::StrCat;

// The first estimate minus the second, or 0 if their intervals overlap.
template <typename Estimate>
double ClearDifference(const Estimate& first, const Estimate& second) {
  const bool overlap = first.interval().low() <= second.interval().high() &&
                       second.interval().low() <= first.interval().high();
  return overlap ? 0 : first.fraction() - second.fraction();
}

// Of the replies' reaches, all have the same groups.
const v1::GroupReach& SameGroup(const v1::GroupReach& group, const v1::Reach& reach) {
  const auto found =
      std::ranges::find(reach.groups(), NameOf(group), [](auto& other) { return NameOf(other); });
  return found == reach.groups().end() ? group : *found;
}

bool SeeksFairness(const v1::FindFairSeedsRequest& request) {
  if (request.method() == v1::METHOD_OPTIMIZE)
    return request.objective() != v1::OBJECTIVE_REACH || !request.targets().floors().empty();
  return request.method() == v1::METHOD_FAIR_EMBEDDING ||
         request.method() == v1::METHOD_FAIR_EMBEDDING_GREEDY;
}

// Only a loss of total reach that buys a gain is a cost.
std::string GainAndCost(const v1::Reach& reach, const v1::Reach& greedy, const HeadCounts& counts,
                        bool fair) {
  const auto against = [&](const v1::GroupReach& group) {
    const v1::GroupReach& own = SameGroup(group, reach);
    const v1::GroupReach& theirs = SameGroup(group, greedy);
    const double gain = ClearDifference(own, theirs);
    return StrCat(Share(theirs.fraction()), " of ", InProse(group),
                  gain == 0 ? ", which is the same within the margins"
                            : StrCat(", so ", gain > 0 && fair ? "fairness" : "this plan",
                                     gain > 0 ? " gains" : " loses", " that group ",
                                     counts.Change(gain, group.size())),
                  ". ");
  };
  std::string text = "A plan that ignores groups, and only seeks the most people, would reach " +
                     against(reach.worst_group());
  const double worst = ClearDifference(reach.worst_group(), greedy.worst_group());
  if (worst > 0 && NameOf(greedy.worst_group()) != NameOf(reach.worst_group()))
    text += "It would reach only " + against(greedy.worst_group());
  const bool bought = fair && worst > 0;
  const double total = ClearDifference(reach.total(), greedy.total());
  const std::string change = counts.Change(total, reach.audience_size());
  if (total == 0)
    return text + (bought ? "Fairness has no measurable cost in total reach."
                          : "The total reach is the same, within the margins.");
  if (total > 0) return StrCat(text, "This plan also reaches more in all, by ", change, ".");
  return bought ? StrCat(text, "Fairness costs ", change, " of total reach.")
                : StrCat(text, "That plan reaches more in all, by ", change, ".");
}

std::string AboutPlan(const v1::Reach& reach, const HeadCounts& counts) {
  std::string total = counts.Level(reach.total().fraction(), reach.audience_size());
  if (reach.groups_size() < 2) return total;
  if (reach.worst_group().fraction() == 0)
    return StrCat(total, ", and no one of ", InProse(reach.worst_group()));
  return StrCat(total, ", and at least ", Share(reach.worst_group().fraction()), " of every ",
                GroupNoun(reach), " in the table");
}

std::string AboutMiddleCourse(const v1::MiddleCourse& middle, const HeadCounts& counts) {
  return StrCat("One group, ", InProse(middle.attribute(), middle.value()),
                ", is so far behind that lifting it takes most of the seeds, at a large cost to "
                "everyone else. A middle course, shown beside this plan, aims for half as much "
                "gain in the worst group. It reaches ",
                AboutPlan(middle.result().reach(), counts), ".");
}

std::string AboutOwnSeeds(const v1::FindFairSeedsResponse& reply, const HeadCounts& counts) {
  const v1::MethodResult& own = reply.own_seeds();
  std::string text =
      StrCat(own.seeds_size() == 1 ? "Your own seed reaches "
                                   : "Your own " + Thousands(own.seeds_size()) + " seeds reach ",
             AboutPlan(own.reach(), counts), ".");
  if (!own.has_breaches()) return text;
  const v1::MethodResult::Breaches& breaches = own.breaches();
  const v1::Constraints& constraints = reply.request().constraints();
  std::vector<std::string> broken;
  if (breaches.over_budget() > 0) {
    broken.push_back(StrCat("the cost is ", Amount(own.cost()), " and the budget ",
                            Amount(constraints.budget())));
  }
  if (breaches.without_cost() > 0)
    broken.push_back(StrCat("the cost leaves out ", People(breaches.without_cost()), " with none"));
  if (breaches.extra_seeds() > 0)
    broken.push_back(StrCat("k allows only ", Thousands(reply.request().k())));
  if (breaches.excluded() > 0)
    broken.push_back(StrCat("they include ", People(breaches.excluded()), " who may not be seeds"));
  if (breaches.missing() > 0)
    broken.push_back(StrCat("they lack ", People(breaches.missing()), " who must be seeds"));
  if (const int values = breaches.quota_values(); values > 0) {
    broken.push_back(StrCat("the quota is missed for ", values, values == 1 ? " value" : " values",
                            " of ", constraints.quota().attribute()));
  }
  return StrCat(text, " That is not on this plan's terms: ", absl::StrJoin(broken, "; "), ".");
}

template <typename Reply>
std::string Trust(const Reply& reply) {
  const HeadCounts counts(reply.request());
  const v1::Reach& reach = reply.reach();
  const v1::Interval& interval = WidestInterval(reach.total());
  const std::string range =
      StrCat("the expected total is ",
             counts.Range(interval.low(), interval.high(), reach.audience_size()));
  std::string text =
      "The figures rest on the chance that word passes from one person to the next, which ";
  const v1::LogTrends& trends = reply.assumptions().trends();
  const v1::ProbabilitySource source = reply.assumptions().probability_source();
  if (source == v1::PROBABILITY_SOURCE_LOG) {
    absl::StrAppend(
        &text,
        "was learned from a log of earlier adoptions. Allowing for what the log leaves uncertain, ",
        range, ", with about 95% probability.");
    if (reply.assumptions().has_trends()) absl::StrAppend(&text, " ", DescribeChange(trends));
    if (trends.forward_test().failed())
      absl::StrAppend(&text, " ", DescribeForwardTest(trends.forward_test()));
  } else if (reply.assumptions().probabilities_measured()) {
    absl::StrAppend(
        &text, "came with the data. If it is right, ", range,
        ". That margin is simulation noise alone, and allows for no error in the data.");
    if (source == v1::PROBABILITY_SOURCE_SHARES) {
      text +=
          " The exposures must count every time that someone could have passed the word on. If "
          "they count only the invitations that were sent, the true reach is far lower.";
    }
  } else {
    absl::StrAppend(&text, "is assumed and not measured. If it is right, ", range, ".");
    if (reply.has_reach_at_half()) {
      absl::StrAppend(&text, " At half that chance, the seeds reach ",
                      counts.Level(reply.reach_at_half().total().fraction(), reach.audience_size()),
                      ".");
    }
  }
  if (reply.assumptions().has_virality() && reply.has_first_wave_alone()) {
    absl::StrAppend(&text, " By its first wave, this campaign spreads ",
                    Decimal(reply.assumptions().virality()),
                    " times as well as the log's average item.");
  }
  return text;
}

}  // namespace

Document Verdict(const v1::FindFairSeedsResponse& reply) {
  const HeadCounts counts(reply.request());
  Document document;
  const auto greedy =
      std::ranges::find(reply.comparisons(), v1::METHOD_GREEDY, &v1::MethodResult::method);
  if (reply.time_limited()) {
    document.emplace_back(
        Paragraph{"A time limit cut this run short. Better plans may exist, and the comparisons "
                  "between plans may mislead."});
  } else if (greedy != reply.comparisons().end() && reply.reach().groups_size() > 1) {
    document.emplace_back(Paragraph{
        GainAndCost(reply.reach(), greedy->reach(), counts, SeeksFairness(reply.request()))});
  }
  if (reply.has_middle_course())
    document.emplace_back(Paragraph{AboutMiddleCourse(reply.middle_course(), counts)});
  if (reply.has_own_seeds()) document.emplace_back(Paragraph{AboutOwnSeeds(reply, counts)});
  document.emplace_back(Paragraph{Trust(reply)});
  return document;
}

Document Verdict(const v1::EvaluateSeedsResponse& reply) { return {Paragraph{Trust(reply)}}; }

}  // namespace fairseed
