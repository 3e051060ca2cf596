// Trains an embedding. Each family of methods is an Embedder in a folder of its own, and the preset
// chooses between them. This header is all that a caller needs, and brings in no LibTorch.
#ifndef FAIRSEED_LIB_EMBEDDING_EMBEDDER_H_
#define FAIRSEED_LIB_EMBEDDING_EMBEDDER_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/scheduler.h"
#include "lib/embedding/model.h"
#include "lib/embedding/options.h"
#include "lib/embedding/recipe.h"
#include "lib/graph/graph.h"
#include "lib/graph/node_vectors.h"

namespace fairseed {

// A neural preset takes the first four in order, or without critics the first two. The others have
// one of the last two.
enum class TrainPhase {
  kFeatures,
  kAutoencoder,
  kCritics,
  kAdversarial,
  kFactorization,
  kSkipGram
};

inline std::string_view TrainPhaseName(TrainPhase phase) {
  constexpr std::string_view kNames[] = {"features",    "autoencoder",   "critics",
                                         "adversarial", "factorization", "skip-gram"};
  return kNames[static_cast<int>(phase)];
}

// Each term before its weight; 0 where the model or the phase has no such term.
struct LossTerms {
  double total = 0;  // The weighted sum, the critics' distances included.
  double reconstruction = 0;
  double edge_attributes = 0;
  double kl = 0;
  double l1 = 0;
  double l2 = 0;
  double first_order = 0;

  // The weighted sum without the critics' distances.
  double Weighted(const Recipe& recipe) const {
    return reconstruction + recipe.edge_weight * edge_attributes + recipe.kl_weight * kl +
           recipe.l1_weight * l1 + recipe.l2_weight * l2 + recipe.first_order_weight * first_order;
  }

  std::array<std::pair<const char*, double>, 7> Named() const {
    return {{{"total", total},
             {"reconstruction", reconstruction},
             {"edge_attributes", edge_attributes},
             {"kl", kl},
             {"l1", l1},
             {"l2", l2},
             {"first_order", first_order}}};
  }
};

struct CriticDistance {
  std::string attribute;
  double distance = 0;  // Its term of the loss, before beta. Not a measure of leakage.
};

// Losses, distances and speed are means over the steps since the last report.
struct TrainProgress {
  TrainPhase phase = TrainPhase::kFeatures;
  int64_t epoch = 0;   // The one under way in this phase, from 1.
  int64_t epochs = 0;  // Of this phase.
  int64_t step = 0;    // Steps done, over all phases.
  int64_t steps = 0;
  LossTerms losses;
  std::vector<CriticDistance> critics;  // By attribute name; empty until the critics train.
  double rows_per_second = 0;
  int64_t gpu_bytes = 0;  // Of all the tensors that this process has on the GPU.
};

// Callbacks run on the calling thread.
struct TrainControl {
  std::stop_token stop;
  // Called at the start, every few steps, and at the end of each phase.
  std::function<void(const TrainProgress&)> on_progress;

  // With critics: given the vectors as the autoencoder's own phase leaves them.
  std::function<void(const NodeVectors&)> on_pretrained;
  // Given the vectors so far, as often as takes a tenth of the run's time, and at the end. The
  // result stays the same.
  std::function<void(const NodeVectors&)> on_vectors;

  // Given the whole state of the run, at the first report after each interval. An error ends the
  // run with that error.
  std::function<absl::Status(std::string checkpoint)> on_checkpoint;
  std::chrono::milliseconds checkpoint_interval = std::chrono::minutes(1);
  // A checkpoint to go on from, or empty. The result is that of an uninterrupted run.
  std::string_view resume_from;

  // TrainEmbedding sets this to its thread's scheduler, which a module cannot see for itself.
  Scheduler* scheduler = nullptr;
};

struct TrainedEmbedding {
  EmbeddingModel model;  // Its vectors are finite, and centered on the origin.
  Recipe recipe;         // The value that each option took.
  std::string device;    // "cpu" or "cuda:N".
  TrainProgress last;    // The last report.
};

class Embedder {
 public:
  virtual ~Embedder() = default;

  // Keeps the promises of TrainEmbedding, which has found `options` valid for `graph`. Throws
  // nothing. Of `control` it must respect `stop`; one that is quick may ignore the rest.
  virtual absl::StatusOr<TrainedEmbedding> Train(const Graph& graph, const TrainOptions& options,
                                                 const TrainControl& control) const = 0;
};

// Checks `options`, and trains with their preset's Embedder.
//
// Time and memory grow with nodes plus edges. The result is a function of the graph, the options,
// and the kind of processor or GPU, and not of the number of threads. Any number of calls may run
// at once.
//
//   INVALID_ARGUMENT     see ValidateTrainOptions
//   FAILED_PRECONDITION  LibTorch does not load, the GPU asked for is absent or broken, or the
//                        checkpoint is of another run
//   DATA_LOSS            the checkpoint is damaged
//   OUT_OF_RANGE         training diverged or collapsed; see autoencoder/convergence.h
//   RESOURCE_EXHAUSTED   out of memory
//   CANCELLED            a stop was requested
//   INTERNAL             any other failure of LibTorch
absl::StatusOr<TrainedEmbedding> TrainEmbedding(const Graph& graph, const TrainOptions& options,
                                                const TrainControl& control = {});

// "cpu" or "cuda:N": where TrainOptions::device would train. Fails as TrainEmbedding would. The
// first call for a device runs kernels on it, which on a GPU may take seconds.
absl::StatusOr<std::string> ResolveDevice(std::string_view device);

// Runs kernels again on each device that this process has used, and fails if one no longer works.
// CUDA errors such as an illegal address are sticky: every later kernel of the process fails too,
// and only a new process can use the GPU again.
absl::Status CheckDevicesInUse();

}  // namespace fairseed

#endif  // FAIRSEED_LIB_EMBEDDING_EMBEDDER_H_
