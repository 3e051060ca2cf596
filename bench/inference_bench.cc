// A random fifth of the people keep their label. Seeds are chosen with and without inference, and
// scored on everyone's true labels.

#include "bench/load.h"
#include "bench/servers.h"
#include "lib/io/export.h"
#include "tests/support/client.h"

namespace fairseed {
namespace {

// The columns "truth" and "known".
std::string PartlyLabelled(const Graph& graph, const Attribute& attribute, uint64_t draw) {
  Random random(draw);
  std::string csv = "id,truth,known\n";
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    const int32_t code = attribute.codes[node];
    const std::string value = code == Attribute::kBlank ? "" : CsvField(attribute.values[code]);
    absl::StrAppend(&csv, CsvField(graph.ids()[node]), ",", value, ",",
                    random.Below(5) == 0 ? value : "", "\n");
  }
  return csv;
}

void InferGroups(benchmark::State& state, const std::string& name, const std::string& attribute,
                 int k, const std::string& diffusion) {
  const absl::StatusOr<Graph> graph = LoadGraph(name);
  if (!graph.ok()) return state.SkipWithMessage(std::string(graph.status().message()));
  const ScratchDir data;
  const ScratchDir files;
  const Service server({"fairseed", "serve"}, data);
  const Client client(server.address);
  files.Write("edges.csv", EdgesCsv(*graph));
  const std::string campaign = "graph: 'graphs/g' diffusion {" + diffusion + "} ";
  const auto find = [&](const std::string& fields) {
    return Must(client.Call(&Stub::FindFairSeeds, absl::StrCat(campaign, "k: ", k, " ", fields)));
  };
  const auto truly_worst = [&](const v1::FindFairSeedsResponse& plan) {
    std::string request = campaign + "group_attributes: 'truth'";
    for (const std::string& id : Ids(plan)) absl::StrAppend(&request, " seeds { id: '", id, "' }");
    return 100 * Must(client.Call(&Stub::EvaluateSeeds, request)).reach().worst_group().fraction();
  };
  uint64_t draw = 0;
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    files.Write("nodes.csv", PartlyLabelled(*graph, *graph->FindAttribute(attribute), ++draw));
    Upload(files.path(), server);
    AddToMean(state, "all_labels%", truly_worst(find("group_attributes: 'truth'")));
    AddToMean(state, "without%", truly_worst(find("group_attributes: 'known'")));
    state.ResumeTiming();
    const auto plan = find("group_attributes: 'known' audience { infer_groups: true }");
    state.PauseTiming();
    AddToMean(state, "inferred%", truly_worst(plan));
    AddToMean(state, "stated%", 100 * plan.reach().worst_group().fraction());
    AddToMean(state, "accuracy", plan.assumptions().inferred_groups(0).accuracy());
    state.ResumeTiming();
  }
  state.counters["peak_GB"] = PeakBytes(server) * 1e-9;
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
[[maybe_unused]] const bool kInferenceRegistered = [] {
  const std::tuple<std::string, std::string, int, std::string, int> rows[] = {
      {"lastfm", "country", 50, "", 3},
      {"rice", "age_group", 40, "probability: 0.01", 3},
      {"villages", "caste", 50, "", 3},
      {"deezer", "gender", 50, "", 3},
      {"twitter", "leaning", 40, "probability: 0.01", 3},
      {"generated", "group", 50, "", 1},
      {"million", "group", 50, "", 1}};
  for (const auto& [graph, attribute, k, diffusion, draws] : rows) {
    benchmark::RegisterBenchmark("InferGroups/" + graph, InferGroups, graph, attribute, k,
                                 diffusion)
        ->Iterations(draws)
        ->UseRealTime()
        ->Unit(benchmark::kSecond);
  }
  return true;
}();

}  // namespace
}  // namespace fairseed
