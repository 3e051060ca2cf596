#include "lib/graph/builder.h"

#include <cmath>
#include <set>

#include "gtest/gtest.h"
#include "lib/graph/codec.h"
#include "tests/support/graphs.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using ::testing::ElementsAre;

struct Row {
  std::string source;
  std::string target;
  float value = 0;
};

absl::StatusOr<Graph> Build(Direction direction, const std::vector<Row>& rows,
                            const std::string& column = "x", EdgeCounts* counts = nullptr) {
  GraphBuilder builder(direction);
  EdgeColumn values{.name = column};
  for (const Row& row : rows) {
    const NodeId source = builder.people().Intern(row.source);
    builder.AddEdge(source, builder.people().Intern(row.target));
    values.values.push_back(row.value);
  }
  builder.AddEdgeColumn(values);
  return std::move(builder).Build(nullptr, counts);
}

using Arcs = std::set<std::pair<std::string, std::string>>;

Arcs ArcsOf(const Graph& graph, const Adjacency& adjacency) {
  Arcs arcs;
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    EXPECT_TRUE(std::ranges::is_sorted(adjacency[node]));
    for (const NodeId other : adjacency[node]) arcs.emplace(graph.ids()[node], graph.ids()[other]);
  }
  EXPECT_EQ(arcs.size(), graph.num_arcs());
  return arcs;
}

TEST(GraphBuilder, AgreesWithASetOfArcsWhateverTheOrderOfRows) {
  Random random(1);
  for (const Direction direction :
       {Direction::kUndirected, Direction::kInfluences, Direction::kFollows}) {
    std::vector<Row> rows;
    Arcs out;
    Arcs in;
    for (const TestEdge& edge : RandomEdges(30, 400, random)) {
      const Row& row =
          rows.emplace_back(Row{std::to_string(edge.source), std::to_string(edge.target),
                                static_cast<float>(random.Unit())});
      if (edge.source == edge.target) continue;
      if (direction != Direction::kFollows) out.emplace(row.source, row.target);
      if (direction != Direction::kInfluences) out.emplace(row.target, row.source);
    }
    for (const auto& [a, b] : out) in.emplace(b, a);
    const Graph graph = Must(Build(direction, rows));
    EXPECT_EQ(ArcsOf(graph, graph.out()), out);
    EXPECT_EQ(ArcsOf(graph, graph.in()), in);
    random.Shuffle<Row>(rows);
    EXPECT_EQ(EncodeGraph(Must(Build(direction, rows))), EncodeGraph(graph));
  }
}

TEST(GraphBuilder, IdsAreText) {
  const Graph graph = Must(Build(Direction::kUndirected, {{"007", "7"}, {"10", "a@b.example"}}));
  EXPECT_EQ(graph.ids().Find("7"), 0U);
  EXPECT_EQ(graph.ids().Find("10"), 1U);
  EXPECT_EQ(graph.ids().Find("007"), 2U);
  EXPECT_EQ(graph.ids().Find("07"), std::nullopt);
}

TEST(GraphBuilder, NumbersIdsOfEveryLengthInOrderOfAppearance) {
  std::vector<std::string> ids(3000);
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = std::string(i % 20, 'x') + std::to_string(i);
  const std::vector<std::string_view> views(ids.begin(), ids.end());
  GraphBuilder builder(Direction::kUndirected);
  for (NodeId i = 0; i < 1000; ++i) EXPECT_EQ(builder.people().Intern(ids[i]), i);
  const std::vector<NodeId> numbers = builder.people().InternAll(views);
  for (NodeId i = 0; i < ids.size(); ++i) EXPECT_EQ(numbers[i], i);
  EXPECT_EQ(builder.people().Find("xxxxxxxxxxxx"), std::nullopt);
  const Graph graph = Must(std::move(builder).Build());
  for (const std::string& id : ids) EXPECT_TRUE(graph.ids().Find(id)) << id;
}

TEST(GraphBuilder, MergesAndCountsRepeatedRows) {
  const std::vector<Row> rows = {
      {"a", "b", 1}, {"b", "a", 1}, {"a", "b", 4}, {"a", "b", NAN}, {"c", "c", 9}};
  EdgeCounts counts;
  const Graph graph = Must(Build(Direction::kUndirected, rows, "shares", &counts));
  EXPECT_THAT(graph.edge_columns()[0].values, ElementsAre(6, 6));
  EXPECT_EQ(graph.num_nodes(), 3U);
  EXPECT_EQ(std::tuple(counts.self_loops, counts.repeats, counts.both_ways), std::tuple(1, 2, 1));
  EXPECT_THAT(Must(Build(Direction::kUndirected, rows)).edge_columns()[0].values,
              ElementsAre(2, 2));
  EXPECT_THAT(Build(Direction::kUndirected, rows, "probability"), IsInvalid("4 at edge 3"));
}

TEST(GraphBuilder, EqualRowsAddUpAndAMirrorListingCountsOnce) {
  const std::vector<Row> rows = {{"a", "b", 1}, {"b", "a", 1}, {"a", "b", 1}, {"b", "a", 1}};
  for (const Direction direction : {Direction::kUndirected, Direction::kInfluences}) {
    EXPECT_THAT(Must(Build(direction, rows, "shares")).edge_columns()[0].values, ElementsAre(2, 2));
  }
}

TEST(GraphCodec, KeepsEverything) {
  const Graph graph = TestGraph{
      .nodes = 3,
      .directed = true,
      .edges = {{0, 1, 0.5}, {2, 1, 0.25}},
      .attributes = {{1, Attribute::kBlank,
                      0}}}.Build();
  const Graph decoded = Must(DecodeGraph(EncodeGraph(graph)));
  EXPECT_EQ(ArcsOf(decoded, decoded.in()), (Arcs{{"1", "0"}, {"1", "2"}}));
  EXPECT_THAT(decoded.FindAttribute("a")->codes, ElementsAre(1, -1, 0));
  EXPECT_THAT(decoded.FindAttribute("a")->values, ElementsAre("0", "1"));
  EXPECT_THAT(decoded.FindEdgeColumn("probability")->values, ElementsAre(0.5, 0.25));
}

TEST(GraphCodec, RefusesAnIndexOutOfRangeUnderAValidChecksum) {
  Graph::Parts parts{.out = {.offsets = {0, 1}, .neighbors = {5}}};
  parts.ids.Append("a");
  EXPECT_THAT(DecodeGraph(EncodeGraph(Graph(parts))), Fails(absl::StatusCode::kDataLoss, "graph"));
}

}  // namespace
}  // namespace fairseed
