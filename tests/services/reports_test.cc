#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/report/charts.h"
#include "lib/report/describe.h"
#include "lib/report/html.h"
#include "lib/report/microaggregation.h"
#include "lib/report/number_format.h"
#include "lib/report/text.h"
#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Reports : public ServiceTest {
 protected:
  Reports() {
    CHECK_OK(Upload("graphs/g",
                    "source,target\n<b>hub,a\n<b>hub,b\n<b>hub,c\n<b>hub,d\nrare1,rare2\nd,stray\n",
                    "id,faith\n<b>hub,<i>&co\na,<i>&co\nb,<i>&co\nc,<i>&co\nd,<i>&co\nrare1,"
                    "druid\nrare2,druid\nrefuser,<i>&co\n"));
  }

  std::string ReportOf(const std::string& fields) {
    const auto reply = Must(Call(&Stub::FindFairSeeds, R"(
        graph: "graphs/g" k: 2 group_attributes: "faith" constraints { declined: "refuser" }
        targets { floors { value: "druid" fraction: 0.1 } })" +
                                                           fields));
    return Must(Fetch(&Stub::DownloadArtifact, "name: '" + reply.report() + "'"));
  }
};

TEST_F(Reports, UsersTextStaysText) {
  const std::string html = ReportOf(
      "compare_with: METHOD_FAIR_EMBEDDING embedding { epochs: 3 } report { seeds: true }");
  EXPECT_THAT(html, AllOf(HasSubstr("&lt;b&gt;hub"), HasSubstr("&lt;i&gt;&amp;co"),
                          HasSubstr("Before adversarial training"), Not(HasSubstr("<b>")),
                          Not(HasSubstr("<i>&")), Not(HasSubstr("://"))));
}

TEST(Wording, AWholeNumberHasNoPoint) {
  EXPECT_EQ(Duration(3.02 * 86'400), "3 days");
  EXPECT_EQ(Duration(2.5 * 3600), "2.5 hours");
  EXPECT_EQ(Duration(1), "1 second");
  EXPECT_EQ(Percent(0.05, 0), "5");
}

TEST(Wording, FiguresKeepTheirOrderBesideARightToLeftLabel) {
  EXPECT_EQ(ToText({TextTable{{{"עברית", "1", "2"}}}}), "עברית\u200e   1   2\n");
}

TEST_F(Reports, DefineAnExposureAndSayThatTheMarginIsOnlyNoise) {
  Must(Upload("graphs/counts",
              "source,target,shares,exposures\na,b,1,4\nb,c,2,4\nd,e,1,4\ne,f,0,4\n", ""));
  const auto reply = Must(Call(&Stub::FindFairSeeds, "graph: 'graphs/counts' k: 1"));
  EXPECT_THAT(reply.assumptions().summary(), HasSubstr("whether or not they passed it on"));
  EXPECT_THAT(Must(Fetch(&Stub::DownloadArtifact, Named(reply.report()))),
              AllOf(HasSubstr("simulation noise alone"), HasSubstr("invitations that were sent")));
}

TEST_F(Reports, ShowWhatEachPlanCostsAndWhichConstraintsItBreaks) {
  Must(Upload("graphs/stars"));
  const auto beside = [&](const std::string& seeds) {
    return Must(Call(&Stub::FindFairSeeds, R"(
        graph: "graphs/stars" k: 2 group_attributes: "team" constraints {
          cost_attribute: "fee" budget: 3 exclude: "big" must_include: "small"
          quota { attribute: "team" max: 1 } } compare_seeds: )" +
                                               seeds));
  };
  EXPECT_FALSE(beside("['small', 'lone']").own_seeds().has_breaches());
  const auto reply = beside("['big', 'x1', 'x2']");
  EXPECT_EQ(reply.own_seeds().cost(), 11);
  EXPECT_EQ(reply.own_seeds().breaches().SerializeAsString(),
            FromText<v1::MethodResult::Breaches>(
                "extra_seeds: 1 over_budget: 8 excluded: 1 missing: 1 quota_values: 1")
                .SerializeAsString());
  EXPECT_THAT(ToText(Describe(reply)), testing::ContainsRegex("\nCost +[0-9.]+ +11 +[0-9.]+\n"));
  EXPECT_THAT(Must(Fetch(&Stub::DownloadArtifact, Named(reply.report()))),
              AllOf(HasSubstr("the cost is 11 and the budget 3"),
                    HasSubstr("Your seeds, at a cost of 11 (breaks: budget, k, exclusions, "
                              "required seeds, quota)")));
}

TEST_F(Reports, DoNotShowASmallGroupThroughAFilterOrAFigure) {
  const auto report = [&](const std::string& fields) {
    const auto reply = Must(Call(&Stub::FindFairSeeds,
                                 "graph: 'graphs/g' k: 1 diffusion { probability: 1 } " + fields));
    return Must(Fetch(&Stub::DownloadArtifact, "name: '" + reply.report() + "'"));
  };
  const std::string druids = "{ attribute: 'faith' values: 'druid' }";
  EXPECT_THAT(report("audience { filters " + druids + " }"),
              AllOf(HasSubstr("withheld"), Not(HasSubstr("rare1"))));
  EXPECT_THAT(report("group_attributes: 'faith' constraints { exclude_where " + druids + " }"),
              AllOf(Not(HasSubstr("druid")), Not(HasSubstr("Worst group")),
                    HasSubstr("DIRECTION_INFLUENCES")));
}

TEST_F(Reports, NameNoSmallGroupNoSeedsGroupAndNoOneElseUnlessAsked) {
  const std::string seeds_group = "</td><td>faith: &lt;i&gt;&amp;co</td>";
  EXPECT_THAT(ReportOf("compare_with: METHOD_FAIR_EMBEDDING embedding { epochs: 3 }"),
              AllOf(Not(HasSubstr("druid")), Not(HasSubstr("refuser")), Not(HasSubstr("stray")),
                    Not(HasSubstr(seeds_group))));
  EXPECT_THAT(ReportOf("report { seed_attributes: true }"),
              AllOf(HasSubstr(seeds_group), Not(HasSubstr("druid"))));
  EXPECT_THAT(ReportOf("report { small_groups: true }"), HasSubstr("faith: druid"));
}

TEST_F(Reports, NameNoOneInAnyKindOfCallUnlessAskedForTheSeeds) {
  std::string edges = "source,target,topic\nperson-0,person-stray,1\n";
  std::string nodes = "id,side,price\nperson-alone,left,1\n";
  for (int i = 0; i < 20; ++i) {
    absl::StrAppend(&edges, "person-", i, ",person-", (i + 1) % 20, ",1\n");
    absl::StrAppend(&nodes, "person-", i, i < 10 ? ",left,1\n" : ",right,1\n");
  }
  ASSERT_THAT(Upload("graphs/ring", edges, nodes), IsOk());
  const auto page = [&](auto method, const std::string& request) {
    return Must(Fetch(&Stub::DownloadArtifact, Named(Must(Call(method, request)).report())));
  };
  const std::string ring = "graph: 'graphs/ring' group_attributes: 'side' ";
  const std::string rules = R"(constraints { must_include: 'person-1' engaged: 'person-2'
                                             exclude: 'person-stray' declined: 'person-alone' })";
  const auto pages = [&](const std::string& report) {
    return std::vector{
        page(&Stub::FindFairSeeds, ring + rules + report + " k: 4 frontier: 2"),
        page(&Stub::FindFairSeeds, ring + rules + report +
                                       " k: 4 compare_seeds: 'person-stray' previous { seeds: "
                                       "['person-alone', 'person-1'] }"),
        page(&Stub::EvaluateSeeds,
             ring + report + " seeds { id: 'person-1' } audience { reached: 'person-stray' }"),
        page(&Stub::EvaluateSeeds, ring + report + " seeds { id: 'person-1' }"),
        page(&Stub::CompareMethods,
             "k: 4 contenders { method: METHOD_GREEDY } campaign {" + ring + rules + report + "}")};
  };
  const auto names_no_one = Not(HasSubstr("person-"));
  EXPECT_THAT(pages(""), testing::Each(AllOf(names_no_one, HasSubstr("--report-seeds"))));
  EXPECT_THAT(pages("report { small_groups: true }"), testing::Each(names_no_one));
  EXPECT_THAT(pages("report { seeds: true }"),
              testing::Each(AllOf(testing::ContainsRegex("(<td>|<p>|, )person-1[<,]"),
                                  Not(HasSubstr("person-stray")), Not(HasSubstr("person-alone")))));
  const std::string training = ring + "embedding { epochs: 2 pretrain_epochs: 1 }";
  EXPECT_THAT(page(&Stub::EvaluateEmbedding, training + " tasks: EMBEDDING_TASK_LEAKAGE"),
              names_no_one);
  const std::string trained = page(&Stub::TrainEmbedding, training);
  EXPECT_THAT(trained, names_no_one);
  // Two charts, each with two dots for either side.
  const std::vector<std::string> parts = absl::StrSplit(trained, " r=\"4\"");
  EXPECT_EQ(parts.size() - 1, 8U);
}

TEST(Microaggregation, EachDotIsTheMeanOfNearbyPoints) {
  using Points = std::vector<std::pair<double, double>>;
  const Points points = {{0, 0}, {1, 100}, {2, 2}, {3, 102}, {8, 104}};
  EXPECT_EQ(Microaggregate(points, 2), (Points{{1, 1}, {4, 102}}));
  EXPECT_THAT(Microaggregate(points, 6), testing::IsEmpty());
}

TEST(NumberFormat, SmallFiguresKeepTheirDigitsAndOrdinaryOnesTheirForm) {
  const auto around = [](double percent, double margin) {
    return WithMargin(percent / 100, std::max(percent - margin, 0.0) / 100,
                      (percent + margin) / 100);
  };
  EXPECT_EQ(around(11.74, 0.095), "11.74 ±0.10");
  EXPECT_EQ(around(11.74, 0.0001), "11.74 ±0.01");
  EXPECT_EQ(around(0.35, 0.07), "0.35 ±0.07");
  EXPECT_EQ(around(0.123, 0.004), "0.123 ±0.004");
  EXPECT_EQ(around(0.0089, 0.00031), "0.0089 ±0.0004");
  EXPECT_EQ(around(0.00000012, 0.00000001), "0.00000012 ±0.00000001");
  EXPECT_EQ(around(0.0003, 0.26), "0.00 ±0.26");
  EXPECT_EQ(around(0, 0.00031), "0.00000 ±0.00031");
  EXPECT_EQ(around(0.0023, 0.042), "0.0023 ±0.0420");
  EXPECT_EQ(around(0, 0), "0.00 ±0.00");
  EXPECT_EQ(Percent(0.000089), "0.0089");
  EXPECT_EQ(Percent(0.0001), "0.01");
  EXPECT_EQ(Percent(0.1174, 1), "11.7");
  EXPECT_EQ(PrecisePercent(0.00125), "0.125");
  EXPECT_EQ(PercentRoundedUp(0.00010101), "0.0102");
  EXPECT_EQ(SignedPercent(0.0558), "+5.58");
  EXPECT_EQ(SignedPercent(-0.0000012), "-0.00012");
  EXPECT_EQ(SignedPercent(-1e-18), "0.00");
}

TEST(NumberFormat, AnAxisOfSmallFiguresHasPlainLabels) {
  EXPECT_THAT(Draw({"", "x", "y", {{"", {{1, 0.00001}, {2, 0.00009}}}}}),
              AllOf(HasSubstr(">0.00002<"), HasSubstr(">0.00010<"), Not(HasSubstr("e-0"))));
}

// Replies that are made by hand, so that every figure on the page is known.
class Figures : public testing::Test {
 protected:
  struct Row {
    std::string value;
    int size;
    double percent;
    bool counted = true;
    double worth = 1;  // Of each person.
  };

  // The groups of the attribute "faith". Each margin is 1% of its figure.
  static v1::Reach ReachOf(const std::vector<Row>& rows) {
    const auto fill = [](auto& estimate, double fraction) {
      estimate.set_fraction(fraction);
      estimate.mutable_interval()->set_low(0.99 * fraction);
      estimate.mutable_interval()->set_high(1.01 * fraction);
    };
    v1::Reach reach;
    double worth = 0;
    double reached = 0;
    for (const Row& row : rows) {
      reach.set_audience_size(reach.audience_size() + row.size);
      worth += row.worth * row.size;
      reached += row.worth * row.size * row.percent / 100;
    }
    fill(*reach.mutable_total(), reached / worth);
    for (const Row& row : rows) {
      v1::GroupReach& group = row.counted ? *reach.add_groups() : *reach.add_other_groups();
      group.set_attribute("faith");
      group.set_value(row.value);
      group.set_kind(v1::GroupReach::KIND_VALUE);
      group.set_size(row.size);
      fill(group, row.percent / 100);
      group.set_share_difference(row.worth * row.size * (group.fraction() / reached - 1 / worth));
    }
    const auto [worst, best] = std::ranges::minmax(reach.groups(), {}, &v1::GroupReach::fraction);
    *reach.mutable_worst_group() = worst;
    fill(*reach.mutable_gap(), best.fraction() - worst.fraction());
    fill(*reach.mutable_worst_to_best(), worst.fraction() / best.fraction());
    return reach;
  }

  static v1::FindFairSeedsResponse Found(const std::vector<Row>& rows,
                                         const std::vector<Row>& greedy,
                                         const std::string& fields = "") {
    auto reply = FromText<v1::FindFairSeedsResponse>(
        "request { method: METHOD_OPTIMIZE objective: OBJECTIVE_MAXIMIN } seeds { id: 'ann' } "
        "comparisons { method: METHOD_GREEDY } " +
        fields);
    *reply.mutable_reach() = ReachOf(rows);
    *reply.mutable_comparisons(0)->mutable_reach() = ReachOf(greedy);
    return reply;
  }

  static v1::CompareMethodsResponse Compared(const std::vector<Row>& rows,
                                             const std::string& point = "") {
    auto reply = FromText<v1::CompareMethodsResponse>(
        "request { k: 3 } curves { contender { method: METHOD_OPTIMIZE } points {" + point + "} }");
    *reply.mutable_curves(0)->mutable_points(0)->mutable_reach() = ReachOf(rows);
    return reply;
  }
};

TEST_F(Figures, SmallReachCanBeReadEverywhere) {
  auto reply = Found({{"a", 1000, 0.0089}, {"b", 1000, 0.0093}},
                     {{"a", 1000, 0.0021}, {"b", 1000, 0.0181}}, R"(
      certificate { bound: 0.0000951 confidence: 0.99 ratio: 0.9 }
      targets { kind: KIND_FLOOR attribute: 'faith' value: 'a' target: 0.0000925
                achieved { fraction: 0.000089 } shortfall: 0.0000035 })");
  reply.mutable_reach()->mutable_cascade_gap()->set_high(0.000031);
  *reply.mutable_reach_at_half() = ReachOf({{"a", 1000, 0.0041}, {"b", 1000, 0.0043}});
  reply.mutable_seeds(0)->set_contribution(0.0000042);
  reply.mutable_request()->mutable_report()->set_seeds(true);
  const std::string html = RenderReport(reply, {});
  for (const char* text :
       {"reach about 0.2 of 2,000 people (0.0091%).",
        "faith “a”, with about 0.1 of its 1,000 people (0.0089%).", ">0.0089%</span>",
        "<td>0.00890 ±0.00009</td>", "(0.0068 percentage points)",
        "(0.001 percentage points) of total reach", "more than 0.00951%", "<td>0.00925</td>",
        "NOT MET, by 0.00035", " and 0.0031 points", "people (0.0042%)", "gap is 0.0002 points",
        "<td>ann</td><td>0.00042</td>"}) {
    EXPECT_THAT(html, HasSubstr(text));
  }
  EXPECT_THAT(RenderReport(Compared({{"a", 1000, 0.0089}, {"b", 1000, 0.0093}}), {}),
              HasSubstr("gives the worst group 0.0089%."));
}

TEST_F(Figures, TheComparisonWithGreedyClaimsOnlyWhatTheMarginsShow) {
  const auto against_greedy = [](double a, double b) {
    const auto reply = Found({{"a", 50, a}, {"b", 50, b}}, {{"a", 50, 10}, {"b", 50, 30}});
    return absl::StrReplaceAll(ToText(Describe(reply)), {{"\n", " "}});
  };
  EXPECT_THAT(against_greedy(14, 14),
              HasSubstr("would reach 10.0% of faith “a”, so fairness gains that group about 2 "
                        "people (4.0 percentage points). Fairness costs about 6 people (6.0 "
                        "percentage points) of total reach."));
  EXPECT_THAT(against_greedy(14, 30), HasSubstr("also reaches more in all, by about 2 people"));
  EXPECT_THAT(against_greedy(15, 24.999), HasSubstr("Fairness has no measurable cost"));
  EXPECT_THAT(against_greedy(9.999, 30),
              HasSubstr("the same within the margins. The total reach is the same"));
  EXPECT_THAT(against_greedy(10, 20),
              AllOf(HasSubstr("That plan reaches more in all"), Not(HasSubstr("Fairness costs"))));
  EXPECT_THAT(against_greedy(8, 20), HasSubstr("so this plan loses that group about 1 person"));
  EXPECT_THAT(against_greedy(16, 15),
              HasSubstr("It would reach only 10.0% of faith “a”, so fairness gains"));
}

TEST_F(Figures, TheOpeningClaimsNoMoreThanTheRunShows) {
  const auto text = [](const std::string& fields, double own_worst = 2) {
    auto reply = Found({{"a", 50, 15}, {"b", 50, 15}}, {{"a", 50, 10}, {"b", 50, 30}});
    reply.MergeFrom(FromText<v1::FindFairSeedsResponse>(fields));
    *reply.mutable_own_seeds()->mutable_reach() = ReachOf({{"a", 50, own_worst}, {"b", 50, 15}});
    return RenderReport(reply, {});
  };
  EXPECT_THAT(text("time_limited: true"),
              AllOf(HasSubstr("may mislead"), Not(HasSubstr("Fairness costs"))));
  EXPECT_THAT(text("request { objective: OBJECTIVE_REACH }"),
              AllOf(HasSubstr("this plan gains that group"), Not(HasSubstr("airness"))));
  EXPECT_THAT(text("reached_before: 0.11"),
              HasSubstr("reach about 4 people (4.0%) who have not heard yet."));
  EXPECT_THAT(text(""), HasSubstr("at least 2.0% of every group in the table"));
  EXPECT_THAT(text("", 0), HasSubstr("and no one of faith “a”"));
  EXPECT_THAT(text("changes { forgone: -0.01 }"), Not(HasSubstr("afresh")));
}

TEST_F(Figures, GroupsAreSortedUnderTheGivenTitleAndTermsOfArtWaitForTheMethod) {
  const std::vector<Row> rows = {{"a", 600, 5}, {"b", 400, 4}, {"c", 400, 4.5}};
  auto reply = Found(rows, rows);
  reply.mutable_request()->mutable_report()->set_title("Spring <2027>");
  const std::string html = RenderReport(reply, {});
  EXPECT_THAT(
      html,
      AllOf(HasSubstr("<h1>Spring &lt;2027&gt;</h1>"),
            testing::ContainsRegex("<td>faith: b \\(worst\\)<.*<td>faith: c<.*<td>faith: a<")));
  EXPECT_THAT(
      html.substr(0, html.find(">Method<")),
      AllOf(Not(HasSubstr("greedy")), Not(HasSubstr("cascade")), Not(HasSubstr("maximin"))));
  reply.mutable_request()->mutable_audience()->set_value_attribute("spend");
  EXPECT_THAT(RenderReport(reply, {}),
              AllOf(HasSubstr("4.6% of the value of 1,400 people"), Not(HasSubstr("about 64"))));
}

TEST_F(Figures, NoHeadlineOrRowIsContradictedByAGroupThatIsOnlyReported) {
  const std::vector<Row> rows = {{"a", 600, 4.2}, {"b", 400, 5}, {"few", 9, 0, false}};
  const auto reply = Found(rows, rows, "certificate { bound: 0.05 }");
  const auto unqualified = testing::ContainsRegex("[Ww]orst group(<| +[0-9]| gets| more| the)");
  EXPECT_THAT(
      RenderReport(reply, {}),
      AllOf(HasSubstr("least is faith “few”, with about 0 of its 9 people (0.0%). That group does "
                      "not count toward fairness; of those that do, it is faith “a”, with 4.2%."),
            HasSubstr("faith: few (reported only)"), Not(unqualified)));
  EXPECT_THAT(ToText(Describe(reply)),
              AllOf(HasSubstr("Worst counted group"),
                    HasSubstr("Gap, best minus worst of counted groups"), Not(unqualified)));
  EXPECT_THAT(
      RenderReport(Compared(rows), {}),
      AllOf(HasSubstr("gives the worst counted group 4.2%. It gives 0.0% to"), Not(unqualified)));

  const std::vector<Row> ahead = {{"a", 600, 4.2}, {"b", 400, 5}, {"few", 9, 50, false}};
  EXPECT_THAT(RenderReport(Found(ahead, ahead), {}),
              HasSubstr("least is faith “a”, with about 25 of its 600 people (4.2%).<"));
}

TEST_F(Figures, AHiddenGroupsReachCannotBeSubtractedFromTheTotal) {
  const std::vector<Row> rows = {{"a", 18, 10}, {"b", 10, 20}, {"druid", 2, 60}};
  EXPECT_THAT(
      RenderReport(Found(rows, rows), {}),
      AllOf(HasSubstr("<td>faith: a, with smaller groups (worst)</td><td>20</td><td>15.00 ±0.15<"),
            HasSubstr(
                "Of the groups that are shown, the one reached least is faith “a, with smaller"),
            Not(HasSubstr(">10.0")), Not(HasSubstr(">60.0")), Not(HasSubstr("druid"))));
  const std::vector<Row> valued = {{"a", 18, 10}, {"b", 10, 20}, {"druid", 2, 60, true, 9}};
  EXPECT_THAT(RenderReport(Found(valued, valued), {}), HasSubstr("<td>20</td><td>35.00 ±0.35<"));
  // Together these two are large enough to be known.
  const std::vector<Row> two = {{"a", 18, 10}, {"druid", 2, 60}, {"jedi", 3, 0}};
  EXPECT_THAT(RenderReport(Found(two, two), {}),
              AllOf(HasSubstr("<td>faith: a</td><td>18</td>"), Not(HasSubstr("jedi"))));
}

TEST_F(Figures, NoCertificateTargetOrWarningStandsBesideAHiddenGroup) {
  const std::string targets = R"(
      targets { kind: KIND_MAX_GAP target: 0.07 achieved { fraction: 0.2 } shortfall: 0.13 }
      targets { kind: KIND_FLOOR attribute: 'faith' value: 'a' target: 0.11 shortfall: 0.01 }
      targets { kind: KIND_FLOOR attribute: 'faith' value: 'b' target: 0.19 met: true })";
  for (const bool counted : {true, false}) {
    const std::vector<Row> rows = {{"a", 18, 10}, {"b", 10, 20}, {"druid", 2, 0, counted}};
    auto reply = Found(rows, rows, targets + R"(
        certificate { bound: 0.05 })");
    const ReportExtras extras{.warnings = {{Warning::Kind::kNotEveryGroupReached}}};
    reply.mutable_reach()->mutable_cascade_gap()->set_high(0.5);
    EXPECT_THAT(RenderReport(reply, extras),
                AllOf(Not(HasSubstr("no allowed seeds")), Not(HasSubstr("every group")),
                      Not(HasSubstr("single campaigns")), Not(HasSubstr("NOT MET")),
                      Not(HasSubstr("is not met")), HasSubstr("Not every target is shown."),
                      HasSubstr("Floor for faith: b")));
    EXPECT_THAT(RenderReport(Compared(rows, targets), {}), Not(HasSubstr("<td>* ")));
    reply.mutable_request()->mutable_report()->set_small_groups(true);
    EXPECT_THAT(
        RenderReport(reply, extras),
        AllOf(HasSubstr("every group"), HasSubstr("no allowed seeds"), HasSubstr("NOT MET")));
  }
}

}  // namespace
}  // namespace fairseed
