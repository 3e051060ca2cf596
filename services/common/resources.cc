#include "services/common/resources.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "lib/base/reason.h"
#include "lib/campaign/inference.h"
#include "lib/embedding/recipe.h"
#include "lib/inference/infer.h"
#include "lib/learning/learn.h"
#include "lib/sampling/network.h"
#include "lib/selection/search/growth.h"
#include "tbb/global_control.h"
#include "tbb/info.h"

namespace fairseed {
namespace {

// The numbers in a file of cgroup v2 or v1; 0 if it is missing, or says "max".
std::pair<int64_t, int64_t> ControlGroup(const std::string& file) {
  std::pair<int64_t, int64_t> numbers;
  std::ifstream("/sys/fs/cgroup/" + file) >> numbers.first >> numbers.second;
  return numbers;
}

}  // namespace

size_t BytesOr(int mib, size_t otherwise) {
  return mib > 0 ? static_cast<size_t>(mib) << 20 : otherwise;
}

size_t MemoryLimit() {
  auto bytes = static_cast<int64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const char* file : {"memory.max", "memory/memory.limit_in_bytes"}) {
    if (const int64_t limit = ControlGroup(file).first; limit > 0) bytes = std::min(bytes, limit);
  }
  return bytes;
}

std::shared_ptr<void> LimitThreads(int threads) {
  if (threads == 0) {
    auto [quota, period] = ControlGroup("cpu.max");
    if (quota <= 0) {
      quota = ControlGroup("cpu/cpu.cfs_quota_us").first;
      period = ControlGroup("cpu/cpu.cfs_period_us").first;
    }
    if (quota <= 0 || period <= 0) return nullptr;
    threads = std::min<int>((quota + period - 1) / period, tbb::info::default_concurrency());
  }
  return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                               threads);
}

size_t ThreadLimit() {
  return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

size_t ScenarioBytes(const Graph& graph) {
  // Probabilities by edge are dealt into slots for each direction, and weighted cascade for one.
  const bool by_edge = !graph.edge_columns().empty() || !graph.log().empty();
  size_t networks = graph.num_arcs() <= kMaxArcsOfWeightedCascade ? 1 : 0;
  if (by_edge && graph.num_arcs() <= kMaxArcsForSlots) networks = 2;
  return (8 + networks * sizeof(Network::Slot)) * graph.num_arcs() +
         (40 + networks * sizeof(Network::Slots)) * graph.num_nodes();
}

size_t WalkerBytes(const Graph& graph) { return 8 * ThreadLimit() * graph.num_nodes(); }

size_t SamplingBytes(const Graph& graph) {
  return graph.MemoryBytes() + ScenarioBytes(graph) + WalkerBytes(graph);
}

size_t TrainingBytes(const Graph& graph, const TrainOptions& options) {
  const GraphSize size{graph.num_nodes(), graph.num_edges(), graph.edge_columns().size()};
  return graph.MemoryBytes() + EstimateTrainingBytes(options, size, /*checkpoints=*/true);
}

size_t InferenceStepBytes(const Graph& graph, const internal::InferRequest& request) {
  const TrainOptions training = InferenceTraining();
  const size_t vectors = sizeof(float) * graph.num_nodes() * MakeRecipe(training, {}).dimensions;
  size_t bytes = TrainingBytes(graph, training);
  for (const std::string& name : request.attributes()) {
    if (const Attribute* attribute = graph.FindAttribute(name))
      bytes = std::max(bytes, graph.MemoryBytes() + vectors + InferenceBytes(graph, *attribute));
  }
  return bytes;
}

size_t LearningStepBytes(const Graph& graph) {
  return graph.MemoryBytes() + LearningBytes(graph, ThreadLimit());
}

// The memory that docs/operations.md tells operators to allow for one selection's samples, or that
// of its first round if that alone is more.
size_t MostSampleBytes(const Graph& graph, size_t groups) {
  const size_t first =
      std::min(kFirstSamples * groups * graph.num_nodes(), SamplePool::kMaxEntries);
  return std::max(size_t{1200} << 20, first * sizeof(NodeId));
}

absl::Status CheckFits(size_t bytes, size_t limit) {
  if (bytes <= limit) return absl::OkStatus();
  return kTooLarge("this needs about ", (bytes >> 20) + 1, " MiB of memory, and a service has ",
                   limit >> 20);
}

}  // namespace fairseed
