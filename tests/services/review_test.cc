// ReviewCampaign, on campaigns whose causes are known.

#include <algorithm>
#include <cmath>

#include "lib/report/headline.h"
#include "tests/services/campaign_world.h"

namespace fairseed {
namespace {

using ::testing::HasSubstr;

class Reviews : public CampaignWorld {
 protected:
  Reviews() {
    Plant({.items = 600, .virality = 0.2, .random_seed = 4}, 2500);
    job = Must(Call(&Stub::SubmitJob,
                    absl::StrCat("request { find_fair_seeds { ", kSubject, "k: 30 } }")))
              .name();
    plan = Watch(job).result().find_fair_seeds();
    seeds = SeedsOf(plan);
  }

  auto Review(const std::string& fields) {
    return Call(&Stub::ReviewCampaign, "job: '" + job + "' " + fields);
  }

  std::string job;
  v1::FindFairSeedsResponse plan;
  std::vector<NodeId> seeds;
};

TEST_F(Reviews, TheCausedAreCountedAmongThoseWhoCameByThemselves) {
  for (int i = 0; i < 3; ++i) {
    const std::vector<Happened> all = Launch(seeds, 1, 100);
    const double caused = std::ranges::count(all, true, &Happened::by_seeds);
    for (const Known known : {Known::kIds, Known::kTimes, Known::kReferrers}) {
      const auto review = Must(Review(Rows("outcome", all, known)));
      EXPECT_NEAR(PeopleOf(review.actual().total().fraction()), all.size(), 1e-6);
      EXPECT_NEAR(PeopleOf(review.caused().total().fraction()) / caused, 1,
                  known == Known::kReferrers ? 0.03 : 0.15)
          << static_cast<int>(known);
      double in_groups = 0;
      for (const v1::GroupReach& group : review.actual().groups())
        in_groups += group.fraction() * group.size();
      EXPECT_NEAR(in_groups, all.size(), 1e-6);
    }
  }
}

TEST_F(Reviews, UntidyTimesGiveTheSameCount) {
  constexpr double kBlank = NAN;
  std::vector<Happened> all = Launch(seeds, 1, 100);
  const double caused = std::ranges::count(all, true, &Happened::by_seeds);
  const auto check = [&](const std::vector<Happened>& rows, const char* what) {
    const auto review = Must(Review(Rows("outcome", rows, Known::kTimes)));
    EXPECT_NEAR(PeopleOf(review.caused().total().fraction()) / caused, 1, 0.15) << what;
    EXPECT_TRUE(review.has_elapsed_seconds()) << what;
    return review.elapsed_seconds();
  };
  const double elapsed = check(all, "tidy");
  std::vector<Happened> gaps = all;
  for (size_t i = 0; i < gaps.size(); ++i) {
    if (gaps[i].seconds == 0 || i % 3 == 0) gaps[i].seconds = kBlank;
  }
  check(gaps, "blanks");

  std::erase_if(all, [](const Happened& one) { return one.seconds == 0; });
  const auto is_stray = [&](const Happened& one) {
    return !one.by_seeds && std::ranges::any_of(seeds, [&](NodeId seed) {
      return std::ranges::count(world->truth.out()[seed], one.person) > 0;
    });
  };
  const auto stray = std::ranges::find_if(all, is_stray);
  ASSERT_NE(stray, all.end());
  stray->seconds = -20 * kDaySeconds;
  EXPECT_NEAR(check(all, "no seeds, and a follower long before them"), elapsed, 3 * kHourSeconds);
  for (Happened& one : all) one.seconds = kDaySeconds * std::floor(one.seconds / kDaySeconds);
  check(all, "dates");
}

TEST_F(Reviews, TheLastDateCountsAsAWholeDay) {
  constexpr double kLaunchHour = 12 * kHourSeconds;
  for (const int days : {1, 2}) {
    std::vector<Happened> all = Launch(seeds);
    for (Happened& one : all)
      one.seconds = kDaySeconds * std::floor((one.seconds + kLaunchHour) / kDaySeconds);
    const auto review = Must(Review(Rows("outcome", all, Known::kTimes, (days - 1) * kDaySeconds)));
    EXPECT_TRUE(review.running());
    EXPECT_EQ(review.elapsed_seconds(), days * kDaySeconds - kLaunchHour);
    EXPECT_GT(review.caused().total().fraction(), 0.9 * review.actual().total().fraction());
    EXPECT_NEAR(review.percentile(), 50, 47);
  }
}

TEST_F(Reviews, SeedsWithTimesBringInThoseWhoHaveOnlyThatDate) {
  std::vector<Happened> all = Launch(seeds);
  for (Happened& one : all) {
    const double time = one.seconds + 9 * kHourSeconds;
    one.seconds = one.seconds == 0 ? time : kDaySeconds * std::floor(time / kDaySeconds);
  }
  const auto review = Must(Review(Rows("outcome", all, Known::kReferrers)));
  EXPECT_NEAR(PeopleOf(review.caused().total().fraction()), all.size(), 1e-6);
}

TEST_F(Reviews, AnOutcomeThatLacksMostSeedsSaysWhatToAdd) {
  std::vector<Happened> all = Launch(seeds);
  const auto codes = [&] {
    return Must(Review(Rows("outcome", all, Known::kTimes))).warning_codes();
  };
  EXPECT_THAT(codes(), testing::Not(testing::Contains("seeds_not_listed")));
  all.erase(all.begin() + 1, all.begin() + std::ssize(seeds));
  EXPECT_THAT(codes(), testing::Contains("seeds_not_listed"));
}

TEST_F(Reviews, AnOptionReplacesOnlyItsOwnPartOfTheJob) {
  job = Must(Call(&Stub::SubmitJob,
                  absl::StrCat("request { find_fair_seeds { ", kSubject,
                               "k: 3 audience { min_group_size: 7 audit_attributes: 'fee' } } }")))
            .name();
  Watch(job);
  const auto review =
      Must(Review("outcome { id: '1' } campaign { audience { min_group_size: 9 } }"));
  EXPECT_EQ(review.request().campaign().audience().min_group_size(), 9);
  EXPECT_THAT(review.request().campaign().audience().audit_attributes(),
              testing::ElementsAre("fee"));
}

TEST_F(Reviews, AFlopLiesBelowTheFifthPercentile) {
  const auto review = Must(Review(Rows("outcome", Launch(seeds, 0.25, 100), Known::kTimes)));
  EXPECT_LT(review.percentile(), 5);
  EXPECT_THAT(Headline(review, {}), HasSubstr("below the forecast"));
  EXPECT_THAT(
      Must(Fetch(&Stub::DownloadArtifact, Named(review.report()))),
      testing::AllOf(HasSubstr("no experiment"), HasSubstr("with the range of one campaign"),
                     testing::Not(testing::ContainsRegex("id&quot;:&quot;[0-9]"))));
}

TEST_F(Reviews, AnUnevenOutcomeIsLessFairThanPlanned) {
  std::vector<Happened> all = Launch(seeds);
  EXPECT_GT(Must(Review(Rows("outcome", all, Known::kReferrers))).fairness_percentile(), 5);
  std::erase_if(all, [&](const Happened& one) {
    return one.seconds > 0 && world->truth.attributes()[0].codes[one.person] == 0;
  });
  EXPECT_LT(Must(Review(Rows("outcome", all, Known::kReferrers))).fairness_percentile(), 5);
}

TEST_F(Reviews, ARunningCampaignIsComparedWithTheForecastForThatDay) {
  double percentiles = 0;
  constexpr int kCampaigns = 8;
  for (int i = 0; i < kCampaigns; ++i) {
    const std::string as_of =
        i % 2 == 0 ? absl::StrCat("as_of { seconds: ", kLaunch + 12 * 3600 + 1, " }") : "";
    const auto review = Must(Review(
        Rows("outcome", Launch(seeds, DrawVirality()), Known::kTimes, 12 * kHourSeconds) + as_of));
    EXPECT_TRUE(review.running());
    EXPECT_NEAR(review.elapsed_seconds() / kHourSeconds, 12, 1);
    EXPECT_LT(review.forecast().total().fraction(),
              0.7 * review.final_forecast().total().fraction());
    percentiles += review.percentile() / kCampaigns;
  }
  EXPECT_NEAR(percentiles, 50, 25);
}

TEST_F(Reviews, AJobKeepsTheForecastFromBeforeTheOutcomeWasAppended) {
  const std::string outcome = Rows("outcome", Launch(seeds), Known::kIds);
  const auto before = Must(Review(outcome));
  EXPECT_EQ(before.forecast().total().fraction(), plan.reach().total().fraction());
  ASSERT_THAT(Append("graphs/g", "", "", absl::StrCat("item,id,time\nnew,1,", kLaunch, "\n")),
              IsOk());
  EXPECT_EQ(Must(Review(outcome + "campaign { graph: 'graphs/g' }")).graph().version(),
            plan.graph().version());
}

TEST_F(Reviews, WhatCannotBeReviewedIsRefused) {
  std::string strangers;
  for (int i = 0; i < 50; ++i)
    absl::StrAppend(&strangers, "outcome { id: 'user-", i, "' referrer: 'user-0' } ");
  EXPECT_THAT(Review(strangers), IsInvalid("matches almost no one"));
  EXPECT_THAT(Review(""), IsInvalid("lists no one"));
  EXPECT_THAT(Review("outcome { id: '1' } as_of { seconds: 5 }"), IsInvalid("as_of"));
  EXPECT_THAT(Review("outcome { id: '1' } campaign { seeds { id: '1' } }"), IsInvalid("not both"));
  EXPECT_EQ(Call(&Stub::ReviewCampaign, "job: 'jobs/none' outcome { id: '1' }").status().code(),
            absl::StatusCode::kNotFound);
}

}  // namespace
}  // namespace fairseed
