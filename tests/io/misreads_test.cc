// Files that could be read in two ways: each is read right, refused or noted.

#include "gtest/gtest.h"
#include "lib/io/seed_table.h"
#include "tests/io/importing.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> Notes(const absl::StatusOr<ImportedGraph>& imported) {
  return Must(imported).summary.notes;
}

TEST(SeedFiles, AListWithCommasIsReadInFull) {
  for (const char* text : {"997,5757,2016\n", "  997, 5757,\r\n  2016\r\n", "997,\n5757,\n2016,"}) {
    EXPECT_THAT(Must(ReadSeedIds({"s", text}, "")), ElementsAre("997", "5757", "2016")) << text;
  }
  for (const char* text : {"rank,who\n1,700\n2,900\n", "997,5757\n2016,4359\n", ",0\n0,997\n"}) {
    EXPECT_THAT(ReadSeedIds({"s", text}, ""), IsInvalid("none is named \"id\"")) << text;
  }
}

TEST(NodeTables, ARowIndexIsNotTakenForIds) {
  const std::string edges = "ann,bo\nbo,cy\n";
  const std::string clean = Clean(edges, "id,team\nann,x\nbo,x\ncy,y\n");
  for (const char* nodes :
       {",name,team\n0,ann,x\n1,bo,x\n2,cy,y\n", ",team\nann,x\nbo,x\ncy,y\n",
        "Unnamed: 0,team,who\n0,x,ann\n1,x,bo\n2,y,cy\n",
        "\"name\" \"team\"\n\"1\" \"ann\" \"x\"\n\"2\" \"bo\" \"x\"\n\"3\" \"cy\" \"y\"\n"}) {
    EXPECT_EQ(Outcome(Import(edges, nodes)), clean) << nodes;
  }
  const std::string both = "\"\",name,team\n1,3,y\n2,1,x\n3,2,x\n";
  EXPECT_THAT(Import("1,2\n2,3\n", both), IsInvalid("`id_column`"));
  for (const char* column : {"name", "2"}) {
    EXPECT_EQ(Outcome(Import("1,2\n2,3\n", both, {.id_column = column})),
              Clean("1,2\n2,3\n", "id,team\n1,x\n2,x\n3,y\n"));
  }
}

TEST(Columns, TwoThatFitAreAskedAbout) {
  const std::string edges = "1,2\n2,3\n";
  for (const std::string header : {"id,user_id,g\n", "row,member,g\n"}) {
    EXPECT_THAT(Import(edges, header + "1,3,x\n2,1,y\n3,2,y\n"), IsInvalid("`id_column`"))
        << header;
  }
  EXPECT_EQ(Must(Import("a,b\nb,c\n", "id,user_id\n1,a\n2,b\n")).graph.num_nodes(), 3U);
  EXPECT_THAT(Import(edges, "id,node_id\n1,1\n2,2\n3,3\n"), IsOk());
  for (const std::string header : {"source,target,from,to\n", "source,target,source_id,n\n",
                                   "user_id,follower_id,followee_id,n\n"}) {
    EXPECT_THAT(Import(header + "1,2,3,4\n"), IsInvalid("`source_column`")) << header;
  }
  EXPECT_THAT(ReadSeedIds({"s", "id,user_id\n1,7\n2,9\n"}, ""), IsInvalid("could be any of"));
}

TEST(NodeTables, PlaceholdersAreBlankOrNoted) {
  for (const std::string blank : {"\\\\N", "(null)", "<NA>", "(not set)", "undefined", "#VALUE!"}) {
    EXPECT_EQ(Outcome(Import("1,2\n", "id,g\n1,x\n2," + blank)), Clean("1,2\n", "id,g\n1,x\n2,\n"))
        << blank;
  }
  EXPECT_THAT(Notes(Import("1,2\n", "id,g\n1,x\n2,-1\n")),
              ElementsAre(HasSubstr("`blank_values`")));
  EXPECT_THAT(Notes(Import("1,2\n", "id,g\n1,1\n2,-1\n")), IsEmpty());
}

TEST(Escapes, OutsideQuotesAreRefusedAsSuch) {
  for (const char* nodes : {"id,g,h\n1,x\\,y,\n2,x,y\n", "id|g\n1|x\\|y\n2|x\n",
                            "id,g,h\n1,x\\\ny,z\n2,x,y\n", "1,x\\,y\n2,x\n"}) {
    EXPECT_THAT(Import("1,2\n", nodes), IsInvalid("a backslash as an escape")) << nodes;
  }
}

TEST(NodeTables, AGuessedHeaderIsNoted) {
  const std::string edges = "ann,bo\nbo,cy\n";
  const std::string nodes = "zed,green\nann,red\nbo,red\n";
  EXPECT_THAT(Notes(Import(edges, nodes)), ElementsAre(HasSubstr("`nodes_header` no")));
  EXPECT_THAT(Notes(Import(edges, "name,smoker\nann,smoker\nbo,not\n")),
              ElementsAre(HasSubstr("`nodes_header` yes")));
  EXPECT_THAT(Notes(Import(edges, nodes, {.nodes_header = false})), IsEmpty());
  EXPECT_THAT(Notes(Import(edges, "ann,red\nbo,red\n")), IsEmpty());
}

TEST(NodeTables, LabelsThatLookAlike) {
  EXPECT_EQ(Outcome(Import("1,2\n2,3\n", "id,g\n1,1.0\n2,1\n3,2.0\n")),
            Clean("1,2\n2,3\n", "id,g\n1,1\n2,1\n3,2\n"));
  EXPECT_EQ(Outcome(Import("1,2\n2,3\n", "id,g\n1,Sales\n2,sales.\n3,R.D.\n")),
            Clean("1,2\n2,3\n", "id,g\n1,Sales\n2,Sales\n3,R.D.\n"));
  EXPECT_THAT(Notes(Import("1,2\n", "id,g\n1,Sales\n2,sales?\n")),
              ElementsAre(HasSubstr("only by punctuation")));
  EXPECT_THAT(Notes(Import("1,2\n", "id,g\n1,A\n2,A+\n")), IsEmpty());
}

TEST(EdgeTables, ALogOfEventsAddsUp) {
  const std::string header = "source,target,shares,exposures\n";
  const std::string log = "ann,bo,0,1\nann,bo,0,1\nann,bo,1,1\n";
  EXPECT_EQ(Outcome(Import(header + log)), Clean(header + "ann,bo,1,3\n"));
  EXPECT_EQ(Outcome(Import(header + log + "bo,ann,1,1\nbo,ann,0,1\nbo,ann,0,1\n")),
            Clean(header + "ann,bo,1,3\n"));
  EXPECT_EQ(Outcome(Import(header + log + "bo,ann,0,1\n")), Clean(header + "ann,bo,1,4\n"));
}

TEST(EdgeTables, AMissingValueIsNoPerson) {
  for (const std::string blank : {"NULL", "\\N", "NaN", "N/A"}) {
    const std::string edges = "source,target\nann,bo\nbo," + blank;
    EXPECT_THAT(Import(edges), IsInvalid("line 3: the id in column \"target\""));
    EXPECT_THAT(Import(edges), IsInvalid("`blank_values`"));
    EXPECT_THAT(Import(edges, "", {.blank_values = {}}), IsOk());
  }
  EXPECT_THAT(Import("source,target\nann,unknown\n"), IsOk());
  EXPECT_THAT(Notes(Import("source,target\nann,NA\n")), ElementsAre(HasSubstr("\"NA\"")));
}

TEST(BlankValues, NanIsAFirstName) {
  const Graph graph = Must(Import("source,target\nAnn,Nan\n", "id,name\nAnn,nan\nNan,Nan\n")).graph;
  EXPECT_THAT(graph.FindAttribute("name")->values, ElementsAre("Nan"));
  EXPECT_THAT(graph.FindAttribute("name")->codes, ElementsAre(Attribute::kBlank, 0));
  EXPECT_THAT(Import("source,target\nAnn,nan\n"), IsInvalid("means blank"));
  EXPECT_THAT(Import("source,target\nAnn,Nan\n", "", {.blank_values = {"Nan"}}),
              IsInvalid("means blank"));
}

TEST(NormalForms, MakeNoDifferenceInIdsLabelsOrColumnNames) {
  const std::string clean = Clean("source,target,caf\u00e9\nJos\u00e9,a,1\nJos\u00e9,b,2\n",
                                  "id,r\u00e9gion\nJos\u00e9,Qu\u00e9bec\na,Qu\u00e9bec\n");
  const std::string edges = "source,target,cafe\u0301\nJose\u0301,a,1\nJos\u00e9,b,2\n";
  const std::string nodes = "id,re\u0301gion\nJose\u0301,Que\u0301bec\na,Que\u0301bec\n";
  EXPECT_EQ(Outcome(Import(edges, nodes)), clean);
  EXPECT_EQ(Outcome(Import(edges, R"({"id":"Jose\u0301","re\u0301gion":"Que\u0301bec"}
                                     {"id":"a","r\u00e9gion":"Qu\u00e9bec"})")),
            clean);
  EXPECT_EQ(Outcome(ImportTables(
                MemoryTable("e", {"source", "target"}, {"e\u0301", "a", "\u00e9", "b"}), {}, {})),
            Clean("src,dst\n\u00e9,a\n\u00e9,b\n"));
  EXPECT_EQ(
      Outcome(Import(R"(<graphml><graph><node id="e&#x301;"/><edge source="&#xe9;" target="a"/>
                              </graph></graphml>)")),
      Clean("src,dst\n\u00e9,a\n"));
  const ImportOptions keep{.keep = {{"RE\u0301GION", {"QUE\u0301BEC"}}}};
  EXPECT_EQ(Must(Import(edges, nodes, keep)).graph.num_nodes(), 2U);
  // Only canonical equivalents are one id: a superscript is not its digit.
  EXPECT_EQ(Must(Import("src,dst\nx\u00b2,x2\n")).graph.num_nodes(), 2U);
}

TEST(Quotes, MayBeEscapedAsSparkDoes) {
  const std::string edges = "src,dst\na,b\n";
  for (const auto& [spark, standard] :
       std::vector<std::pair<std::string, std::string>>{{R"("B \"x\", jr")", R"("B ""x"", jr")"},
                                                        {R"("5\"")", R"("5""")"},
                                                        {R"("x\", y")", R"("x"", y")"},
                                                        {R"("\"c:\\dir\"")", R"("""c:\dir""")"},
                                                        {R"("c:\dir\")", R"(c:\dir\)"}}) {
    EXPECT_EQ(Outcome(Import(edges, "id,nick,team\na," + spark + ",x\nb,\"\",y\n")),
              Clean(edges, "id,nick,team\na," + standard + ",x\nb,,y\n"))
        << spark;
  }
  EXPECT_THAT(Import(edges, "id,nick\na,5\" tall\nb,\"B \\\"x\\\", jr\"\n"),
              IsInvalid("option escape"));
}

TEST(EdgeTables, OneIdWithAndWithoutDecimals) {
  EXPECT_THAT(Import("source,target\n1.0,2\n2,1\n"), IsInvalid("two people of one"));
  EXPECT_THAT(Import("source,target\n1,2\n2,1.0\n"), IsInvalid("line 3"));
  EXPECT_THAT(Import("1,2\n", "id,g\n1.0,x\n2.0,y\n"), IsInvalid("two people of one"));
  EXPECT_THAT(Import("source,target\n1.0,2.0\n1.5,3\n"), IsOk());
}

TEST(EdgeTables, ExtraColumnsWithoutAHeader) {
  const std::string dated = "2020-01-01,ann,bo\n2020-01-01,bo,cy\n";
  EXPECT_THAT(Import(dated), IsInvalid("`source_column`"));
  EXPECT_EQ(Outcome(Import(dated, "", {.source_column = "2", .target_column = "3"})),
            Clean("ann,bo\nbo,cy\n"));
  EXPECT_THAT(Import("0,1,1,0\n1,0,1,0\n1,1,0,1\n0,0,1,0\n"), IsInvalid("adjacency matrix"));
  EXPECT_THAT(Import("0 1 1\n1 0 0\n1 0 0\n"), IsInvalid("adjacency matrix"));
  EXPECT_THAT(Import("1,2,3,4\n2,3\n3,4,5\n4,1\n"), IsInvalid("adjacency list"));
  EXPECT_THAT(Import("ann bo cy di\nbo cy\ncy di ed\n"), IsInvalid("adjacency list"));
  EXPECT_THAT(Import("ann,bo,cy\nbo,cy,ann\ncy,ann,bo\n"), IsInvalid("names people too"));
  for (const char* edges : {"1 2 5\n2 3 1\n3 1 2\n", "1,2,0.5\n3,4,\n", "a,b,kin\nb,c,kin\n"}) {
    EXPECT_THAT(Import(edges), IsOk()) << edges;
  }
}

TEST(EdgeTables, NetworkxDictionaries) {
  EXPECT_EQ(Outcome(Import("1 2 {}\n2 3 {}\n")), Clean("1,2\n2,3\n"));
  EXPECT_EQ(Outcome(Import("# made\nann bo {'weight': 1, 'x': 2}\nbo cy {}\n"
                           "cy di {'by': 'a, b: c', 'x': np.float64(0.5), 'weight': None}\n")),
            Clean("source,target,weight,x\nann,bo,1,2\nbo,cy,,\ncy,di,,0.5\n"));
  EXPECT_THAT(Import("1 2 {}\n2 3\n"), IsInvalid("line 2"));
}

TEST(EdgeTables, SignsOfDirection) {
  for (const std::string top : {"user,followers", "user_id,follows", "influencer,influenced",
                                "# Directed graph: x.txt", "% asym unweighted"}) {
    EXPECT_THAT(Import(top + "\nann,bo\ncy,bo\n"), IsInvalid("`direction`")) << top;
  }
  EXPECT_THAT(Import("user,follows\n1,2\n", "", {.direction = Direction::kInfluences}),
              IsInvalid("its direction is follows"));
  EXPECT_THAT(Import("# Undirected graph\n1,2\n"), IsOk());
  EXPECT_THAT(Import("source,target,followers\n1,2,300\n"), IsOk());
}

TEST(EdgeTables, ATitleAsWideAsTheTable) {
  const std::string edges = "Friends, March\nperson,friend\nann,bo\nbo,cy\n";
  EXPECT_THAT(Import(edges, "", {.edges_header = true}), IsInvalid("`skip_edge_lines` 1"));
  EXPECT_EQ(Outcome(Import(edges, "", {.edges_header = true, .skip_edge_lines = 1})),
            Clean("ann,bo\nbo,cy\n"));
  EXPECT_EQ(
      Outcome(Import("Friends, March\nperson,friend\n1,2\n2,3\n", "", {.edges_header = true})),
      Clean("1,2\n2,3\n"));
  EXPECT_THAT(Import("alice,1\n2,3\n3,4\n"), IsInvalid("`edges_header`"));
}

TEST(Options, SkippedLinesKeepTheirNumbers) {
  EXPECT_THAT(Import("\"7,8\r\n9\r\n1,2\r\n3,\r\n", "", {.skip_edge_lines = 2}),
              IsInvalid("line 4"));
  EXPECT_EQ(Outcome(Import("1,2\n", "id,x\nid,g\n1,a\n", {.skip_node_lines = 1})),
            Clean("1,2\n", "id,g\n1,a\n"));
}

TEST(Options, RangesAndFilters) {
  const std::string edges = "source,target,weight\n1,2,5\n2,3,6\n3,4,7\n4,5,8\n";
  const std::string nodes = "id,age,town\n1,19.5,a\n2,20,b\n3,29,b\n4,30,c\n5,N/A,b\n";
  ImportOptions options{.ranges = {{"Age", {20, 30}}}};
  EXPECT_EQ(Outcome(Import(edges, nodes, options)),
            Clean(edges,
                  "id,age,town\n1,under 20,a\n2,20 to under 30,b\n3,20 to under 30,b\n"
                  "4,30 and over,c\n5,,b\n"));
  options.keep = {{"town", {"a", "B"}}, {"age", {"20 to under 30", "30 and over"}}};
  EXPECT_EQ(Must(Import(edges, nodes, options)).summary.filtered_out, 3);
  EXPECT_EQ(Outcome(Import(edges, nodes, options)),
            Clean("source,target,weight\n2,3,6\n",
                  "id,age,town\n2,20 to under 30,b\n3,20 to under 30,b\n"));
  EXPECT_THAT(Import(edges, nodes, {.keep = {{"town", {"a"}}}}), IsInvalid("no edge"));
  EXPECT_THAT(Import(edges, nodes, {.ranges = {{"town", {1}}}}), IsInvalid("line 2"));
  EXPECT_THAT(Import(edges, nodes, {.ranges = {{"age", {2, 1}}}}), IsInvalid("ascending"));
  EXPECT_THAT(Import(edges, nodes, {.ranges = {{"aeg", {1}}}}), IsInvalid("did you mean \"age\"?"));
  EXPECT_THAT(Import(edges, "", {.probability_column = "wieght"}), IsInvalid("mean \"weight\"?"));
}

TEST(PandasHeader, IsNoEdgeAmongIdsThatAreText) {
  const auto people = [](const char* text) {
    return Must(ImportFiles({{"edges.csv", text}}, {}, {})).graph.num_nodes();
  };
  EXPECT_EQ(people("0,1\nann,bo\nbo,cy\n"), 3U);
  EXPECT_EQ(people("0,1\n2,3\n"), 4U);
}

TEST(Headers, AreNotTakenForEdgesBecauseTheirWordsStandElsewhere) {
  const std::string clean = Clean("source,target,probability\nann,bo,0.5\nbo,cy,1\n");
  for (const char* edges :
       {"user,friend,probability,\nann,bo,0.5,\nbo,cy,1,\n# each user and friend\n",
        "user,friend,probability\nann,bo,0.5\nuser,friend,probability\nbo,cy,1\nbo,cy,1\nann,bo,0."
        "5\n"}) {
    EXPECT_EQ(Outcome(Import(edges)), clean) << edges;
  }
  EXPECT_THAT(Import("user,friend,relation,probability\nann,bo,friend,0.5\nbo,cy,family,1\n"),
              IsInvalid("`source_column`"));
}

TEST(MarkedRows, AreNotDroppedWhereTheyMayBeData) {
  EXPECT_THAT(Import("source,target\n1,2\n#N/A,5\n2,3\n"), IsInvalid("line 3"));
  for (const char* edges : {"channel,source,target\n#general,1,2\n#help,2,3\n",
                            "index,source,target\n7,1,2\n#8,2,3\n"}) {
    EXPECT_EQ(Outcome(Import(edges)), Clean("1,2\n2,3\n")) << edges;
  }
  EXPECT_THAT(Import("channel,source,target\nhelp,1,2\n# general,2,3\n"),
              IsInvalid("a comment or a row"));
}

TEST(Parts, WithoutAHeaderKeepTheDelimiterOfTheFirst) {
  const auto imported =
      ImportFiles({{"e", "source,target\nann,bo\n"}},
                  {{"0", "id,tags\nann,music|art\n"}, {"1", "bo,art|sport\n"}}, {});
  EXPECT_EQ(Outcome(imported),
            Clean("source,target\nann,bo\n", "id,tags\nann,music|art\nbo,art|sport\n"));
}

}  // namespace
}  // namespace fairseed
