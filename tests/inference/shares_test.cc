// Guesses: their rounding, their stored form, and the groups that they make.

#include "gtest/gtest.h"
#include "lib/graph/groups.h"
#include "tests/support/graphs.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

constexpr int32_t kBlank = Attribute::kBlank;

class Shares : public testing::Test {
 protected:
  // Person 2 is a quarter of value 0, and person 3 is surely of value 1.
  const Graph graph =
      TestGraph{.nodes = 4, .attributes = {{0, 1, kBlank, kBlank}, {0, 1, 0, 1}}}.Build();
  const std::vector<Guesses> guesses = {{"a", 4, {0, 0, 0, 2, 3}, {0, 1, 1}, {1, 3, 4}}};
  GroupOptions options{.attributes = {"a"}, .min_people = 0, .infer = true, .guesses = guesses};

  std::vector<double> People() const {
    std::vector<double> people;
    for (const Group& group : Must(FormGroups(graph, options)).list) people.push_back(group.people);
    return people;
  }
};

TEST_F(Shares, PeopleCountTowardGroupsByTheirProbabilities) {
  EXPECT_THAT(People(), Pointwise(DoubleNear(1e-6), {1.25, 2.75}));
  const Groups groups = Must(FormGroups(graph, options));
  EXPECT_THAT(groups.SharesOf({{2}}), Pointwise(DoubleNear(1e-6), {0.25 / 1.25, 0.75 / 2.75}));
  EXPECT_THAT(groups.partitions[0], ElementsAre(0, 1, Groups::kInferred, Groups::kInferred));
}

TEST_F(Shares, FiltersAndAuditsUseKnownValuesOnly) {
  options.audience = {{"a", {"1"}}};
  EXPECT_THAT(People(), ElementsAre(1));
  options = {.attributes = {"b"},
             .audit_attributes = {"a"},
             .min_people = 0,
             .infer = true,
             .guesses = guesses};
  EXPECT_THAT(People(), testing::UnorderedElementsAre(2, 2, 1, 1, 2));
}

TEST_F(Shares, APersonIsOnceInAPoolOfSeveralOfTheirValues) {
  const Graph rare =
      TestGraph{.nodes = 9, .attributes = {{0, 1, kBlank, 2, 2, 2, 2, 2, 2}}}.Build();
  const Guesses halves{"a", 2, {0, 0, 0, 2, 2, 2, 2, 2, 2, 2}, {0, 1}, {1, 1}};
  const Groups groups = Must(FormGroups(rare, {.attributes = {"a"},
                                               .min_people = 3,
                                               .min_share = 1,
                                               .infer = true,
                                               .guesses = {&halves, 1}}));
  EXPECT_THAT(groups[1].members, ElementsAre(0, 1, 2));
  EXPECT_DOUBLE_EQ(groups[1].people, 3);
}

TEST_F(Shares, ADrawnLabelHasTheProbabilityOfItsGuess) {
  const Groups groups = Must(FormGroups(graph, options));
  double in_first = 0;
  for (uint64_t key = 0; key < 2000; ++key)
    in_first += (Drawn(groups, key).partitions[0][2] == 0) / 2000.0;
  EXPECT_NEAR(in_first, 0.25, 0.03);
}

TEST_F(Shares, TheStoredFormReadsBackAndFitsOnlyItsGraph) {
  const std::string bytes = EncodeGuesses(guesses);
  EXPECT_EQ(EncodeGuesses(Must(DecodeGuesses(bytes, graph))), bytes);
  const Graph other = TestGraph{.nodes = 4, .attributes = {{0, kBlank, 1, kBlank}}}.Build();
  EXPECT_THAT(DecodeGuesses(bytes, other), Fails(absl::StatusCode::kDataLoss, ""));
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(DecodeGuesses(bytes.substr(0, size), graph).ok());
}

TEST(DivideAtRandom, GivesTheWholeTotalWithExactMeans) {
  std::vector<double> means(3);
  for (int i = 0; i < 1000; ++i) {
    uint32_t given = 0;
    DivideAtRandom(4, {{0.01, 0.3, 0.69}}, (i + 0.5) / 1000, [&](size_t index, uint32_t part) {
      given += part;
      means[index] += part / 4000.0;
    });
    EXPECT_EQ(given, 4U);
  }
  EXPECT_THAT(means, Pointwise(DoubleNear(1e-3), {0.01, 0.3, 0.69}));
}

}  // namespace
}  // namespace fairseed
