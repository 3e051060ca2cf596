// What an epoch on a million people asks of a GPU, counted on the CPU. Each call of an operator
// costs a GPU's host about the same whatever its size, so their number bounds the speed.
#include "absl/strings/str_cat.h"
#include "bench/embedding/benchmarks.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/embedder.h"
#include "lib/graph/generators.h"
#include "tests/embedding/call_counter.h"

namespace fairseed {
namespace {

// Of a whole run of one epoch, with its start and its export.
absl::StatusOr<embedding::CallCounts> CountCalls(const Graph& graph, TrainOptions options) {
  options.device = "cpu";
  options.pretrain_epochs = options.critic_epochs = 0;
  options.epochs = 1;
  // These change the sizes of the calls, and not their number.
  options.hidden_layers = {8, 8};
  options.dimensions = 4;
  options.walks_per_node = 1;
  options.sampled_zeros = 16;
  const embedding::GpuPathOnCpu path;
  const embedding::CallCounter counter;
  FS_ASSIGN_OR_RETURN(const TrainedEmbedding trained, TrainEmbedding(graph, options));
  const embedding::CallCounts counts = counter.counts();
  PrintRow({PresetName(options.preset), absl::StrCat(trained.recipe.batch_size),
            absl::StrCat(trained.last.steps), absl::StrCat(counts.operators),
            absl::StrCat(counts.waits)});
  return counts;
}

}  // namespace

absl::Status Calls(Bench& bench) {
  FS_ASSIGN_OR_RETURN(const Graph graph,
                      Generate({.nodes = 1'000'000}, PowerLawModel{.edges_per_node = 10}));
  PrintHeader({"Preset", "Batch", "Steps", "Operator calls", "Waits"});
  FS_ASSIGN_OR_RETURN(const embedding::CallCounts adversarial,
                      CountCalls(graph, bench.Options(Preset::kAdversarial, 1, {"group"})));
  FS_ASSIGN_OR_RETURN(const embedding::CallCounts elaine,
                      CountCalls(graph, bench.Options(Preset::kElaine, 1)));
  bench.Target("adversarial's thousands of calls", adversarial.operators / 1e3, 1, 100);
  bench.Target("its waits", adversarial.waits, 1, 20);
  bench.Target("elaine's thousands of calls", elaine.operators / 1e3, 1, 60);
  bench.Target("its waits", elaine.waits, 1, 20);
  return absl::OkStatus();
}

}  // namespace fairseed
