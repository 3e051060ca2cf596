#include "lib/graph/groups.h"

#include "gtest/gtest.h"
#include "tests/support/graphs.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using ::testing::ElementsAre;

// sizes[v] people with value v, then `blank` people with none.
Graph People(const std::vector<int>& sizes, int blank = 0) {
  std::vector<int32_t> codes;
  for (size_t value = 0; value < sizes.size(); ++value) {
    codes.insert(codes.end(), sizes[value], static_cast<int32_t>(value));
  }
  codes.insert(codes.end(), blank, Attribute::kBlank);
  return TestGraph{.nodes = codes.size(), .attributes = {codes}}.Build();
}

absl::StatusOr<Groups> By(const Graph& graph, const std::vector<std::string>& names) {
  return MakeGroups(graph, names);
}

// "value:size", in brackets for a group that does not steer.
std::vector<std::string> Describe(const Groups& groups) {
  std::vector<std::string> lines;
  for (const Group& group : groups.list) {
    const std::string line = group.value + ":" + std::to_string(group.members.size());
    lines.push_back(group.steers ? line : "[" + line + "]");
  }
  return lines;
}

TEST(Groups, PoolsTinyValuesAndSetsBlanksAside) {
  EXPECT_THAT(Describe(Must(By(People({900, 9, 10, 4}, 77), {"a"}))),
              ElementsAre("0:900", "2:10", "(small groups):13", "[(unknown):77]"));
}

TEST(Groups, AFewPeopleAreAGroupInASmallAudience) {
  EXPECT_THAT(Describe(Must(By(People({98, 1, 1}), {"a"}))), ElementsAre("0:98", "1:1", "2:1"));
}

TEST(Groups, WhatStaysTinyDoesNotSteer) {
  EXPECT_THAT(Describe(Must(By(People({900, 2}), {"a"}))), ElementsAre("0:900", "[1:2]"));
  EXPECT_THAT(Describe(Must(By(People({900, 2, 3}), {"a"}))),
              ElementsAre("0:900", "[(small groups):5]"));
}

TEST(Groups, OrderCaseAndRepeatsOfNamesDoNotMatter) {
  const Graph graph = TestGraph{.nodes = 3, .attributes = {{0, 0, 1}, {1, 0, 0}}}.Build();
  EXPECT_THAT(Must(By(graph, {"B", "a", "b"})).partitions,
              ElementsAre(ElementsAre(0, 0, 1), ElementsAre(3, 2, 2)));
}

TEST(Groups, IntersectionsAuditsAndAudiences) {
  const Graph graph =
      TestGraph{.nodes = 5, .attributes = {{0, 0, 1, 1, -1}, {1, 0, 0, 0, 0}}}.Build();
  EXPECT_THAT(Describe(Must(FormGroups(graph, {.attributes = {"a", "b"}, .intersect = true}))),
              ElementsAre("0 & 0:1", "0 & 1:1", "1 & 0:2", "[(unknown):1]"));
  EXPECT_THAT(Describe(Must(FormGroups(graph, {.audit_attributes = {"b"}}))),
              ElementsAre(":5", "[0:4]", "[1:1]"));
  EXPECT_THAT(
      Describe(Must(FormGroups(
          graph, {.attributes = {"a"}, .unknown_steers = true, .audience = {{"b", {"0"}}}}))),
      ElementsAre("0:1", "1:2", "(unknown):1"));
  EXPECT_THAT(FormGroups(graph, {.audience = {{"b", {"7"}}}}), IsInvalid("no one has \"b\" \"7\""));
  EXPECT_THAT(FormGroups(graph, {.value_attribute = "a"}), IsInvalid("of \"4\" is blank"));
}

TEST(Groups, RefusalsNameTheCause) {
  EXPECT_THAT(By(People({5}), {"age"}),
              IsInvalid("\"age\": the graph's node attributes are \"a\""));
  EXPECT_THAT(By(People({}, 5), {"a"}), IsInvalid("blank for everyone"));
  EXPECT_THAT(By(People(std::vector(500, 1)), {"a"}), IsInvalid("forms no group"));
  EXPECT_THAT(By(People(std::vector(257, 10)), {"a"}), IsInvalid("the limit is 256"));
}

}  // namespace
}  // namespace fairseed
