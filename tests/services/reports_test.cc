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
  const std::string html = ReportOf("compare_with: METHOD_FAIR_EMBEDDING embedding { epochs: 3 }");
  EXPECT_THAT(html, AllOf(HasSubstr("&lt;b&gt;hub"), HasSubstr("&lt;i&gt;&amp;co"),
                          HasSubstr("Before adversarial training"), Not(HasSubstr("<b>")),
                          Not(HasSubstr("<i>&")), Not(HasSubstr("://"))));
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

}  // namespace
}  // namespace fairseed
