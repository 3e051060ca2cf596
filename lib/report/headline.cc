#include "lib/report/headline.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

std::string Share(double fraction) { return Percent(fraction, 1) + "%"; }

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

// As in "12.3%", or "12.3% (10.9% to 13.8%)" where a log leaves it uncertain.
template <typename Estimate>
std::string ShareOf(const Estimate& estimate) {
  if (!estimate.has_credible_interval()) return Share(estimate.fraction());
  return absl::StrCat(Share(estimate.fraction()), " (", Share(estimate.credible_interval().low()),
                      " to ", Share(estimate.credible_interval().high()), ")");
}

// What must be said before any figure. It ends in a space.
std::string Caution(v1::Finding finding) {
  return finding == v1::FINDING_LITTLE_OR_NO_INFLUENCE ? "The log shows little or no influence. "
         : finding == v1::FINDING_TOO_THIN
             ? "The log is too thin to tell how much influence there is. "
             : "";
}

// Whether nothing at all is known of how far word spreads.
bool IsGuessed(const v1::Assumptions& assumptions) {
  return assumptions.probability_source() == v1::PROBABILITY_SOURCE_WEIGHTED_CASCADE;
}

std::string TheseSeeds(int seeds) {
  return seeds == 1 ? "This seed" : "These " + Thousands(seeds) + " seeds";
}

std::string LeastReached(const Omissions& omissions) {
  return omissions.groups ? "the least reached group that is shown" : "the least reached group";
}

std::string Forecast(int seeds, const v1::Reach& reach, const Omissions& omissions) {
  const std::string total =
      absl::StrCat(TheseSeeds(seeds), seeds == 1 ? " is" : " are", " expected to reach ",
                   ShareOf(reach.total()), " of an audience of ", Thousands(reach.audience_size()));
  const auto least = [&](const v1::GroupReach& group) {
    return absl::StrCat(total, ", and ", ShareOf(group), " of ", LeastReached(omissions));
  };
  if (const v1::GroupReach* trailing = TrailingGroup(reach)) {
    return absl::StrCat(least(*trailing), " (", WithSize(*trailing),
                        "). That group does not count toward fairness; those that do get ",
                        Share(reach.worst_group().fraction()), " or more.");
  }
  return (reach.groups_size() > 1 ? least(reach.worst_group()) : total) + ".";
}

// Ends in a space. Ratios depend far less on the guessed level than reach does.
std::string AgainstGreedy(const v1::FindFairSeedsResponse& reply, const Omissions& omissions) {
  const auto greedy =
      std::ranges::find(reply.comparisons(), v1::METHOD_GREEDY, &v1::MethodResult::method);
  if (greedy == reply.comparisons().end() || greedy->reach().total().fraction() == 0) return "";
  const v1::Reach& own = reply.reach();
  const std::string total =
      absl::StrCat(Percent(own.total().fraction() / greedy->reach().total().fraction(), 0),
                   "% as many people in all");
  const std::string opening = absl::StrCat(TheseSeeds(reply.seeds_size()), " should reach ");
  if (own.groups_size() < 2) return absl::StrCat(opening, total, " as greedy's do. ");
  const double theirs = greedy->reach().worst_group().fraction();
  const double ours = own.worst_group().fraction();
  const std::string least = LeastReached(omissions);
  if (theirs == 0) {
    return absl::StrCat(opening, total, " as greedy's, which ignore groups and miss one entirely",
                        ours > 0 ? "; these miss none. " : "; so do these. ");
  }
  return absl::StrCat(opening, Decimal(ours / theirs, 1), " times as much of ", least,
                      " as greedy's, which ignore groups, and ", total, ". ");
}

template <typename Reply>
std::string RangeOfTheGuess(const Reply& reply) {
  const v1::Reach& reach = reply.reach();
  std::string text = absl::StrCat(
      "With no log or viral coefficient there is no forecast: the reach in an audience of ",
      Thousands(reach.audience_size()), " is ");
  if (reply.has_reach_of_seeds_alone())
    absl::StrAppend(&text, Share(reply.reach_of_seeds_alone()),
                    " if no one passes the word on, and ");
  absl::StrAppend(&text, Share(reach.total().fraction()),
                  " if each adopter brings in about one more, as weighted cascade assumes.");
  if (const v1::GroupReach* trailing = TrailingGroup(reach)) {
    absl::StrAppend(&text, " The least reached group (", WithSize(*trailing),
                    ") does not count toward fairness.");
  }
  return text;
}

}  // namespace

std::string Headline(const v1::FindFairSeedsResponse& reply, const Omissions& omissions) {
  const bool met = std::ranges::all_of(reply.targets(), &v1::TargetResult::met);
  return absl::StrCat(
      Caution(reply.assumptions().finding()),
      IsGuessed(reply.assumptions()) ? AgainstGreedy(reply, omissions) + RangeOfTheGuess(reply)
                                     : Forecast(reply.seeds_size(), reply.reach(), omissions),
      met ? "" : " A target is not met.", omissions.targets ? " Not every target is shown." : "");
}

std::string Headline(const v1::EvaluateSeedsResponse& reply, const Omissions& omissions) {
  if (IsGuessed(reply.assumptions())) return RangeOfTheGuess(reply);
  return Caution(reply.assumptions().finding()) +
         Forecast(reply.seeds_size(), reply.reach(), omissions);
}

std::string Headline(const v1::LearnInfluenceResponse& reply, const Omissions&) {
  const v1::Interval& interval = reply.influenced_interval();
  return absl::StrCat(Caution(reply.finding()), "Word of mouth brought about ",
                      Share(reply.influenced_share()), " of the adoptions (", Share(interval.low()),
                      " to ", Share(interval.high()), ")",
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
  const auto value = [&](const auto& curve) {
    return fair ? last(curve).worst_group().fraction() : last(curve).total().fraction();
  };
  const auto& best = *std::ranges::max_element(reply.curves(), {}, value);
  const std::string who =
      fair ? absl::StrCat("worst ", GroupNoun(last(best)), omissions.groups ? " that is shown" : "")
           : "audience";
  std::string text = absl::StrCat(
      Caution(reply.assumptions().finding()), "At k = ", Thousands(*reply.request().k().rbegin()),
      ", ", NameOf(best.contender()), " gives the ", who,
      " the most: ", fair ? ShareOf(last(best).worst_group()) : ShareOf(last(best).total()),
      IsGuessed(reply.assumptions()) ? ", at a level of word of mouth that is only a guess." : ".");
  if (const v1::GroupReach* trailing = TrailingGroup(last(best))) {
    absl::StrAppend(&text, " It gives ", Share(trailing->fraction()),
                    " to a group that does not count toward fairness (", WithSize(*trailing), ").");
  }
  return text;
}

}  // namespace fairseed
