#include <fstream>
#include <set>

#include "tests/services/fixture.h"

namespace fairseed {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

class Jobs : public ServiceTest {
 protected:
  Jobs() : graph(Must(Upload("graphs/stars"))) {}

  std::string Submit(const std::string& fields) {
    return Must(Call(&Stub::SubmitJob,
                     "request { find_fair_seeds { graph: 'graphs/stars' k: 2 "
                     "group_attributes: 'team' " +
                         fields + " } }"))
        .name();
  }

  const v1::Graph graph;
};

bool IsSimulating(const v1::Job& job) {
  return job.progress().activity().starts_with("simulating");
}

TEST_F(Jobs, AnInterruptedJobResumesAfterItsLastFinishedStep) {
  const std::string name = Submit(
      "method: METHOD_FAIR_EMBEDDING embedding { epochs: 200 } "
      "simulation { cascades: 1000000000 }");
  ASSERT_TRUE(IsSimulating(Watch(name, IsSimulating)));
  Restart();
  std::set<std::string> activities;
  EXPECT_TRUE(IsSimulating(Watch(name, [&](const v1::Job& job) {
    activities.insert(job.progress().activity());
    return IsSimulating(job);
  })));
  EXPECT_THAT(activities, Not(Contains(HasSubstr("training"))));
  EXPECT_EQ(Must(Call(&Stub::CancelJob, "name: '" + name + "'")).state(), v1::Job::STATE_CANCELLED);
}

TEST_F(Jobs, QueuedAndRunningJobsCanBeCancelled) {
  std::vector<std::string> names(6);
  for (std::string& name : names) name = Submit("simulation { cascades: 1000000000 }");
  EXPECT_EQ(Must(Call(&Stub::GetJob, "name: '" + names.back() + "'")).state(),
            v1::Job::STATE_QUEUED);
  for (; !names.empty(); names.pop_back()) {
    EXPECT_EQ(Must(Call(&Stub::CancelJob, "name: '" + names.back() + "'")).state(),
              v1::Job::STATE_CANCELLED);
  }
  EXPECT_THAT(Call(&Stub::GetJob, "name: 'jobs/none'"), Fails(absl::StatusCode::kNotFound, "none"));
}

TEST_F(Jobs, DamagedResultsOfStepsAreComputedAgain) {
  const v1::Job first = Watch(Submit(""));
  ASSERT_EQ(first.state(), v1::Job::STATE_SUCCEEDED);
  for (const auto& file : std::filesystem::recursive_directory_iterator(dir / "artifacts")) {
    if (file.is_regular_file() && file.path().filename() != graph.digest()) {
      std::ofstream(file.path()) << "damaged";
    }
  }
  EXPECT_EQ(Watch(Submit("")).result().SerializeAsString(), first.result().SerializeAsString());
}

}  // namespace
}  // namespace fairseed
