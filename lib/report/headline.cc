#include "lib/report/headline.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "lib/report/describe_trends.h"
#include "lib/report/head_counts.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/sweep.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

// The least reached of the groups that are reported only, if it trails every counted one.
const v1::GroupReach* TrailingGroup(const v1::Reach& reach) {
  const auto least = std::ranges::min_element(reach.other_groups(), {}, &v1::GroupReach::fraction);
  const bool trails = least != reach.other_groups().end() && !reach.groups().empty() &&
                      least->fraction() < reach.worst_group().fraction();
  return trails ? &*least : nullptr;
}

std::string WithSize(const v1::GroupReach& group) {
  return absl::StrCat(NameOf(group), "; ", People(group.size()));
}

// As in "12.3%", or "12.3% (10.9% to 13.8%)" where a log or inference leaves it uncertain.
template <typename Estimate>
std::string ShareOf(const Estimate& estimate) {
  if (!estimate.has_credible_interval()) return Share(estimate.fraction());
  return absl::StrCat(Share(estimate.fraction()), " (", Share(estimate.credible_interval().low()),
                      " to ", Share(estimate.credible_interval().high()), ")");
}

template <typename Reply>
std::string Caution(const Reply& reply) {
  return CautionAbout(reply.assumptions().finding(), reply.assumptions().trends(),
                      reply.graph().log());
}

// Begins with a space, unless it is empty.
std::string FromOutside(const v1::Reach& reach) {
  const int64_t people = std::llround(reach.newcomers().people());
  if (people == 0) return "";
  return absl::StrCat(" Besides those, about ", People(people),
                      " from outside the graph would be brought in.");
}

// What would be reached with no seeds.
template <typename Reply>
double WithoutSeeds(const Reply& reply) {
  return std::max(reply.reached_before(), reply.first_wave_alone().fraction());
}

template <typename Reply>
std::string HowMany(const Reply& reply) {
  const HeadCounts counts(reply.request());
  const double total = reply.reach().total().fraction();
  const int audience = reply.reach().audience_size();
  const bool one = reply.seeds_size() == 1;
  const bool adopt = IsOfAdoptions(reply.assumptions());
  const std::string seeds =
      one ? "seed (the person who is told first)"
          : Thousands(reply.seeds_size()) + " seeds (the people who are told first)";
  const auto more = [&](double reach) {
    return counts.Level(std::max(reach - WithoutSeeds(reply), 0.0), audience);
  };
  const std::string reached = reply.has_reached_before()
                                  ? more(total) + (adopt ? " more" : " who have not heard yet")
                                  : counts.OutOf(total, audience);
  std::string text;
  if (adopt) {
    text = absl::StrCat(one ? "With this " : "With these ", seeds, ", ", reached,
                        " are expected to adopt");
  } else if (IsGuessed(reply.assumptions())) {
    text =
        absl::StrCat("How far word spreads here has not been measured, so there is no forecast. ",
                     one ? "This " : "These ", seeds, one ? " reaches " : " reach ", reached,
                     " if each person who hears brings in about one more, and ",
                     more(reply.reach_of_seeds_alone()), " if no one passes the word on");
  } else {
    text = absl::StrCat(one ? "This " : "These ", seeds, one ? " is" : " are",
                        " expected to reach ", reached);
  }
  if (const v1::DiffusionOptions& diffusion = reply.request().diffusion(); diffusion.has_within())
    absl::StrAppend(&text, " within ", Duration(diffusion.within().seconds()));
  return text + ".";
}

// The next four begin with a space, unless they are empty.

// The seeds apart from those whom they bring in, and what that costs.
template <typename Reply>
std::string SeedsApart(const Reply& reply) {
  const HeadCounts counts(reply.request());
  const int audience = reply.reach().audience_size();
  const double seeds = reply.reach_of_seeds_alone() - reply.reached_before();
  const double others =
      std::max(reply.reach().total().fraction() - WithoutSeeds(reply) - seeds, 0.0);
  const bool known = reply.has_reach_of_seeds_alone() && !IsGuessed(reply.assumptions());
  std::string text =
      known ? absl::StrCat(" The seeds themselves make up ", counts.Count(seeds, audience),
                           ", and bring in ", counts.Count(others, audience), ".")
            : "";
  if constexpr (requires { reply.cost(); }) {
    if (!reply.has_cost()) return text;
    const v1::Constraints& constraints = reply.request().constraints();
    absl::StrAppend(
        &text, " The seeds cost ", Amount(reply.cost()),
        constraints.has_budget() ? " of the budget of " + Amount(constraints.budget()) : "");
    if (known && !counts.by_value() && others * audience >= 1)
      absl::StrAppend(&text, ", which is ", Decimal(reply.cost() / (others * audience)),
                      " for each person whom they bring in");
    text += ".";
  }
  return text;
}

template <typename Reply>
std::string EarlierWave(const Reply& reply) {
  if (!reply.has_reached_before()) return "";
  const HeadCounts counts(reply.request());
  const int audience = reply.reach().audience_size();
  return absl::StrCat(" Before them, ", counts.Level(reply.reached_before(), audience),
                      IsOfAdoptions(reply.assumptions()) ? " had adopted" : " had heard",
                      reply.has_first_wave_alone() ? ", and would by themselves go on to " +
                                                         counts.Level(WithoutSeeds(reply), audience)
                                                   : "",
                      ", which makes ", counts.OutOf(reply.reach().total().fraction(), audience),
                      " in all. The figures that follow include both.");
}

template <typename Reply>
std::string OneCampaign(const Reply& reply) {
  if (IsGuessed(reply.assumptions()) || !reply.reach().total().has_campaign_range()) return "";
  const v1::Interval& range = reply.reach().total().campaign_range();
  const std::string ends =
      HeadCounts(reply.request()).Range(range.low(), range.high(), reply.reach().audience_size());
  return IsOfAdoptions(reply.assumptions())
             ? " In nine campaigns out of ten, " + ends + " adopt."
             : " Nine times in ten, one campaign reaches " + ends + ".";
}

std::string WhoLeast(const v1::Reach& reach, const HeadCounts& counts, const Omissions& omissions) {
  const v1::GroupReach* trailing = TrailingGroup(reach);
  if (trailing == nullptr && reach.groups_size() < 2) return "";
  const v1::GroupReach& least = trailing != nullptr ? *trailing : reach.worst_group();
  std::string text =
      absl::StrCat(omissions.groups ? " Of the groups that are shown, the one" : " The group",
                   " reached least is ", InProse(least), ", with ",
                   counts.OutOf(least.fraction(), least.size(), "its "), ".");
  if (trailing == nullptr) return text;
  return absl::StrCat(text, " That group does not count toward fairness; of those that do, it is ",
                      InProse(reach.worst_group()), ", with ",
                      Share(reach.worst_group().fraction()), ".");
}

template <typename Reply>
std::string AboutSeeds(const Reply& reply, const Omissions& omissions) {
  return absl::StrCat(Caution(reply), HowMany(reply), SeedsApart(reply), EarlierWave(reply),
                      OneCampaign(reply), FromOutside(reply.reach()),
                      WhoLeast(reply.reach(), HeadCounts(reply.request()), omissions));
}

}  // namespace

std::string Headline(const v1::FindFairSeedsResponse& reply, const Omissions& omissions) {
  const bool met = std::ranges::all_of(reply.targets(), &v1::TargetResult::met);
  std::string target;
  if (reply.request().has_target_reach()) {
    target = absl::StrCat(
        "It takes ",
        reply.has_cost() ? "a budget of " + Amount(reply.cost())
                         : "k = " + Thousands(reply.seeds_size()),
        " to reach ", PrecisePercent(reply.request().target_reach()), "% of ",
        reply.reach().groups().empty() ? "the audience" : "every " + GroupNoun(reply.reach()),
        ". ");
  }
  return absl::StrCat(target, AboutSeeds(reply, omissions), met ? "" : " A target is not met.",
                      omissions.targets ? " Not every target is shown." : "");
}

std::string Headline(const v1::EvaluateSeedsResponse& reply, const Omissions& omissions) {
  return AboutSeeds(reply, omissions);
}

std::string Headline(const v1::LearnInfluenceResponse& reply, const Omissions&) {
  const v1::Interval& interval = reply.influenced_interval();
  return absl::StrCat(CautionAbout(reply.finding(), reply.trends(), reply.graph().log()),
                      "Word of mouth brought about ", Share(reply.influenced_share()),
                      " of the adoptions (", Share(interval.low()), " to ", Share(interval.high()),
                      ")",
                      reply.finding() == v1::FINDING_INFLUENCE
                          ? ", half of them within " + Duration(reply.delay().median_seconds())
                          : "",
                      ".");
}

std::string Headline(const v1::CompareMethodsResponse& reply, const Omissions& omissions) {
  const auto last = [](const auto& curve) -> const v1::Reach& {
    return curve.points().rbegin()->reach();
  };
  const bool fair = !last(reply.curves(0)).groups().empty();
  const int runs = 1 + reply.curves(0).further_runs_size();
  const auto value = [&](const auto& curve) {
    if (runs > 1)
      return (fair ? curve.spreads().rbegin()->worst_group() : curve.spreads().rbegin()->total())
          .mean();
    return fair ? last(curve).worst_group().fraction() : last(curve).total().fraction();
  };
  const auto& best = *std::ranges::max_element(reply.curves(), {}, value);
  const std::string who =
      fair ? absl::StrCat("worst ", GroupNoun(last(best)), omissions.groups ? " that is shown" : "")
           : "audience";
  std::string text = absl::StrCat(
      Caution(reply), "At ", Sweep(reply.request()).Last(), ", ", NameOf(best.contender()),
      " gives the ", who, reply.curves_size() > 1 ? " the most: " : " ",
      runs > 1 ? absl::StrCat(Share(value(best)), " on average over ", runs, " runs")
      : fair   ? ShareOf(last(best).worst_group())
               : ShareOf(last(best).total()),
      IsGuessed(reply.assumptions()) ? ", at a level of word of mouth that is only a guess." : ".");
  if (const v1::GroupReach* trailing = TrailingGroup(last(best))) {
    absl::StrAppend(&text, " It gives ", Share(trailing->fraction()),
                    " to a group that does not count toward fairness (", WithSize(*trailing), ").");
  }
  return text + AboutReturns(best);
}

}  // namespace fairseed
