// What a plan says of one campaign, of time and of its seeds, against campaigns that then happen.

#include <algorithm>

#include "lib/report/headline.h"
#include "tests/services/campaign_world.h"

namespace fairseed {
namespace {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;

using Forecasts = CampaignWorld;

TEST_F(Forecasts, NineCampaignsInTenFallInTheRange) {
  constexpr int kWorlds = 4;
  constexpr int kCampaigns = 500;
  double in_total = 0;
  double in_group = 0;
  for (uint64_t seed = 1; seed <= kWorlds; ++seed) {
    Plant({.items = 500, .virality = seed % 2 == 0 ? 0.4 : 0, .random_seed = seed}, 1500);
    const auto plan = Must(Find("k: 25 effort: EFFORT_QUICK"));
    EXPECT_THAT(Headline(plan, {}), HasSubstr("In nine campaigns out of ten"));
    const v1::GroupReach& group = plan.reach().worst_group();
    const Attribute& labels = world->truth.attributes()[0];
    const auto holds = [](const v1::Interval& range, double share) {
      return range.low() - 1e-9 <= share && share <= range.high() + 1e-9;
    };
    for (int i = 0; i < kCampaigns; ++i) {
      const std::vector<Happened> all = Launch(SeedsOf(plan), DrawVirality());
      const double own = std::ranges::count_if(all, [&](const Happened& one) {
        return labels.values[labels.codes[one.person]] == group.value();
      });
      in_total += holds(plan.reach().total().campaign_range(), all.size() / PeopleOf(1));
      in_group += holds(group.campaign_range(), own / group.size());
    }
  }
  EXPECT_THAT(in_total / kWorlds / kCampaigns, AllOf(Ge(0.85), Le(0.95)));
  EXPECT_THAT(in_group / kWorlds / kCampaigns, AllOf(Ge(0.85), Le(0.96)));
}

TEST_F(Forecasts, TheCurveAndADeadlineFollowTheTrueDelays) {
  constexpr int kCampaigns = 2000;
  Plant({.items = 800, .delay_hours = 30, .random_seed = 5}, 1500);
  const auto plan = Must(Find("k: 25"));
  std::vector<double> times;
  for (int i = 0; i < kCampaigns; ++i) {
    for (const Happened& one : Launch(SeedsOf(plan))) times.push_back(one.seconds);
  }
  const auto share_by = [&](double seconds) {
    return 1.0 * std::ranges::count_if(times, [&](double time) { return time <= seconds; }) /
           times.size();
  };
  const auto& curve = plan.reach().by_time();
  ASSERT_GE(curve.rbegin()->seconds(), 7 * kDaySeconds);
  for (const v1::Reach::ByTime& point : curve) {
    EXPECT_NEAR(point.fraction() / plan.reach().total().fraction() / share_by(point.seconds()), 1,
                0.1)
        << point.seconds();
  }
  const std::string seeds =
      "seeds { id: '" + absl::StrJoin(Ids(plan), "' } seeds { id: '") + "' } ";
  const auto early = Must(
      Call(&Stub::EvaluateSeeds, kSubject + seeds + "diffusion { within { seconds: 172800 } }"));
  EXPECT_NEAR(early.reach().total().fraction() / plan.reach().total().fraction() /
                  share_by(2 * kDaySeconds),
              1, 0.1);
  EXPECT_EQ(early.reach().by_time().rbegin()->seconds(), 2 * kDaySeconds);
}

TEST_F(Forecasts, APlanForADeadlineIsTheBestPairByThen) {
  constexpr double kDeadline = 10 * kHourSeconds;
  constexpr int kCascades = 3000;
  Plant({.items = 1500, .spread = 1.2, .unprompted = 1}, 16);
  const Graph& graph = world->graph;
  const LearnedInfluence learned = world->Learn();
  const std::vector<float> probabilities = ProbabilitiesOf(learned, graph);
  const auto reach = [&](const std::vector<NodeId>& seeds) {
    double sum = 0;
    const auto delay = [&] {
      return learned.model.delays.Quantile(std::uniform_real_distribution()(random)) / 1e6;
    };
    for (int i = 0; i < kCascades; ++i) {
      for (const Happened& one : Spread(graph, probabilities, 1, Told(seeds), random, delay))
        sum += one.seconds <= kDeadline;
    }
    return sum / kCascades;
  };
  double best = 0;
  for (NodeId a = 0; a < graph.num_nodes(); ++a) {
    for (NodeId b = 0; b < a; ++b) best = std::max(best, reach({a, b}));
  }
  const auto plan = Must(Find(
      "k: 2 objective: OBJECTIVE_REACH diffusion { acceptance: 1 within { seconds: 36000 } }"));
  const double own = reach(SeedsOf(plan));
  EXPECT_GE(own, 0.96 * best);
  EXPECT_NEAR(PeopleOf(plan.reach().total().fraction()) / own, 1, 0.05);
}

TEST_F(Forecasts, TheReportCountsTheSeedsApartAndFoldsAwayWhatOnlyEngineersNeed) {
  Plant({.items = 200}, 300);
  const auto plan = Must(
      Find("k: 5 diffusion { acceptance: 1 } constraints { cost_attribute: 'fee' budget: 2500 }"));
  EXPECT_THAT(plan.headline(),
              AllOf(HasSubstr("are expected to adopt"),
                    HasSubstr("The seeds themselves make up about 5 people"),
                    HasSubstr(absl::StrCat("cost ", plan.cost(), " of the budget of 2,500"))));
  const std::string report = Must(Fetch(&Stub::DownloadArtifact, Named(plan.report())));
  const size_t fold = report.find("<details>");
  ASSERT_NE(fold, std::string::npos);
  EXPECT_THAT(report.substr(0, fold), AllOf(HasSubstr("This plan, %"), HasSubstr("names no one")));
  EXPECT_THAT(report, testing::Not(HasSubstr("pairs listed both ways")));
  for (const std::string& folded :
       {plan.graph().digest(), std::string("--report-seeds"), std::string("costAttribute")}) {
    EXPECT_THAT(report.substr(fold), HasSubstr(folded));
    EXPECT_THAT(report.substr(0, fold), testing::Not(HasSubstr(folded)));
  }
}

TEST_F(Forecasts, TheCurveBeginsWithTheSeedsAndTheWorstGroupIsNoBetterThanAnyOne) {
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    Plant({.items = 60, .virality = 0.4, .random_seed = seed}, 300);
    const v1::Reach reach = Must(Find("k: 12 diffusion { acceptance: 1 }")).reach();
    EXPECT_NEAR(PeopleOf(reach.by_time(0).fraction()), 12, 0.01);
    for (const v1::GroupReach& group : reach.groups()) {
      EXPECT_LE(reach.worst_group().credible_interval().high(),
                std::max(group.credible_interval().high(), reach.worst_group().interval().high()));
    }
  }
}

TEST_F(Forecasts, TheReportOfALearningSaysOnceWhoSwaysWhom) {
  Plant({.items = 60}, 300);
  const auto learned = Must(Call(&Stub::LearnInfluence, kSubject));
  const std::string report = Must(Fetch(&Stub::DownloadArtifact, Named(learned.report())));
  EXPECT_THAT(report, HasSubstr("Who sways whom, by"));
  EXPECT_EQ(report.find("Who sways whom, by"), report.rfind("Who sways whom, by"));
}

TEST_F(Forecasts, ADeadlineNeedsALog) {
  ASSERT_THAT(Upload("graphs/stars"), IsOk());
  EXPECT_THAT(
      Call(&Stub::FindFairSeeds, "graph: 'graphs/stars' k: 1 diffusion { within { seconds: 60 } }"),
      IsInvalid("max_hops"));
  Plant({.items = 100}, 100);
  for (const char* diffusion :
       {"within {}", "within { seconds: -5 }", "within { seconds: 9 } max_hops: 2"})
    EXPECT_THAT(Find(absl::StrCat("k: 1 diffusion { ", diffusion, " }")), IsInvalid("within"))
        << diffusion;
}

TEST_F(Forecasts, AFirstWaveWithTimesGoesOnAsViralAsItHasShown) {
  constexpr double kNow = kDaySeconds;
  Plant({.items = 800, .virality = 0.4, .random_seed = 3}, 3000);
  const std::vector<NodeId> seeds = SeedsOf(Must(Find("k: 40 effort: EFFORT_QUICK")));
  for (const double virality : {0.5, 1.3}) {
    double forecast = 0;
    double truth = 0;
    double so_far = 0;
    for (int i = 0; i < 5; ++i) {
      const std::vector<Happened> all = Launch(seeds, virality);
      const auto plan = Must(Find("k: 5 effort: EFFORT_QUICK audience { " +
                                  Rows("adoptions", all, Known::kTimes, kNow) + "}"));
      EXPECT_GT(plan.reach().total().fraction(), plan.first_wave_alone().fraction());
      EXPECT_EQ(plan.seeds_size(), 5);
      forecast += PeopleOf(plan.first_wave_alone().fraction());
      so_far += PeopleOf(plan.reached_before());
      truth += all.size();
    }
    EXPECT_NEAR(forecast / truth, 1, 0.15) << virality;
    EXPECT_LT(so_far / truth, 0.85) << virality;
  }
}

TEST_F(Forecasts, MoneyIsNotCreditedWithWhatTheFirstWaveStillDoes) {
  Plant({.items = 500, .random_seed = 3}, 1500);
  std::vector<Happened> all = Launch(SeedsOf(Must(Find("k: 30 effort: EFFORT_QUICK"))));
  const auto audience = [&] {
    return "audience { " + Rows("adoptions", all, Known::kTimes, 12 * kHourSeconds) + "} ";
  };
  const std::string fees = "constraints { cost_attribute: 'fee' } ";
  const auto sweep =
      Must(Call(&Stub::CompareMethods,
                absl::StrCat("campaign { ", kSubject, audience(), fees, "} budgets: [2, 4]")));
  const double alone = sweep.first_wave_alone().fraction();
  EXPECT_GT(alone, 1.3 * sweep.reached_before());
  const auto& curve = sweep.curves(0);
  EXPECT_NEAR(curve.returns(0).people(),
              PeopleOf(curve.points(0).reach().total().fraction() - alone), 1e-6);
  EXPECT_FALSE(curve.returns(0).has_added_worst_group());
  EXPECT_THAT(Find(audience() + "target_reach: 0.01"), IsInvalid("takes no further seeds"));

  for (Happened& one : all) {
    if (one.seconds == 0) one.seconds = NAN;
  }
  EXPECT_NEAR(Must(Find(audience() + "k: 1")).first_wave_alone().fraction() / alone, 1, 0.1);
}

TEST_F(Forecasts, ThreeFlopsInARowMoveTheNextForecast) {
  Plant({.items = 500, .virality = 0.3, .random_seed = 2}, 1500);
  const auto before = Must(Find("k: 30"));
  const auto append = [&](int campaign, double virality) {
    std::string rows = absl::StrCat("item,id,time\ncampaign", campaign, ",1499,", kLaunch - 864'000,
                                    "\n");  // A stray, long before.
    for (const Happened& one : Launch(SeedsOf(before), virality)) {
      absl::StrAppend(&rows, "campaign", campaign, ",", world->truth.ids()[one.person], ",",
                      kLaunch + std::llround(5 * kDaySeconds * campaign +
                                             std::min(one.seconds, 5 * kDaySeconds)),
                      "\n");
    }
    CHECK_OK(Append("graphs/g", "", "", rows));
  };
  for (int campaign = 0; campaign < 3; ++campaign) append(campaign, 1);
  EXPECT_FALSE(Must(Find("k: 30")).assumptions().trends().has_flops());
  for (int campaign = 3; campaign < 6; ++campaign) append(campaign, 0.25);
  const auto after = Must(Find("k: 30"));
  EXPECT_EQ(after.assumptions().trends().flops().campaigns(), 3);
  EXPECT_LT(after.reach().total().fraction(), 0.6 * before.reach().total().fraction());
  EXPECT_THAT(Headline(after, {}), HasSubstr("campaigns"));
}

TEST_F(Forecasts, TopReferrersStandBesideThePlanAndOnlyAnAdminSeesHistories) {
  const std::string events =
      "item,id,time,referrer\n"
      "old,big,2024-01-01,\nold,x1,2024-01-02,big\nold,x2,2024-01-02,big\nold,x3,2024-01-03,big\n"
      "a,lone,2025-03-01,\na,x5,2025-03-02,lone\na,x6,2025-03-03,lone\n"
      "b,small,2025-03-04,\nb,y1,2025-03-05,small\nb,lone,2025-03-06,\n";
  SetAccess(
      "tenants { name: 'a' tokens { name: 'boss' scope: SCOPE_ADMIN } "
      "tokens { name: 'app' scope: SCOPE_QUERY attributes: 'team' } }");
  ASSERT_THAT(As("boss").Upload("graphs/g", kStarEdges, kStarNodes, events), IsOk());
  const std::string request = "graph: 'graphs/g' k: 1 constraints { must_include: 'lone' }";
  const auto plan = Must(As("boss").Call(&Stub::FindFairSeeds, request));
  const v1::Seed::History& history = plan.seeds(0).history();
  EXPECT_EQ(history.adoptions(), 2);
  EXPECT_NEAR(history.brought_in(), 2, 0.1);
  EXPECT_EQ(history.last_seen().seconds(), 1'741'219'200);
  const auto free = Must(As("boss").Call(&Stub::FindFairSeeds, "graph: 'graphs/g' k: 2"));
  EXPECT_EQ(free.comparisons().rbegin()->method(), v1::METHOD_TOP_REFERRERS);
  EXPECT_THAT(Ids(*free.comparisons().rbegin()), testing::UnorderedElementsAre("lone", "small"));

  EXPECT_FALSE(Must(As("app").Call(&Stub::FindFairSeeds, request)).seeds(0).has_history());
  const v1::Job job =
      Must(As("app").Call(&Stub::SubmitJob, "request { find_fair_seeds { " + request + " } }"));
  EXPECT_FALSE(As("app").Watch(job.name()).result().find_fair_seeds().seeds(0).has_history());
  EXPECT_THAT(As("boss").Upload("graphs/plain"), IsOk());
  EXPECT_THAT(As("boss").Call(&Stub::FindFairSeeds,
                              "graph: 'graphs/plain' k: 1 method: METHOD_TOP_REFERRERS"),
              IsInvalid("needs a log"));
}

}  // namespace
}  // namespace fairseed
