#include "lib/embedding/embedder.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/factorization/factorizations.h"
#include "lib/embedding/neural_embedder.h"
#include "lib/embedding/walks/node2vec.h"

namespace fairseed {
namespace {

// The only place that names the implementations.
absl::StatusOr<const Embedder*> EmbedderFor(Preset preset) {
  static const embedding::ShallowEmbedder gf(embedding::GraphFactorization);
  static const embedding::ShallowEmbedder hope(embedding::Hope);
  static const embedding::ShallowEmbedder node2vec(embedding::Node2Vec);
  static const embedding::ShallowEmbedder spectral(embedding::Spectral);
  switch (preset) {
    case Preset::kGf:
      return &gf;
    case Preset::kHope:
      return &hope;
    case Preset::kNode2Vec:
      return &node2vec;
    case Preset::kSpectral:
      return &spectral;
    default:
      return LoadAutoencoder();
  }
}

// While it lives, this thread's parallel loops take at most so many threads.
class ThreadCap final : public Scheduler {
 public:
  explicit ThreadCap(size_t threads) : threads_(threads), outer_(std::exchange(current, this)) {}
  ~ThreadCap() override { current = outer_; }

  void Yield() override {
    if (outer_ != nullptr) outer_->Yield();
  }

  void RunLoop(size_t count, const std::function<void(size_t, size_t)>& body) override {
    const size_t chunks = std::min(count, 8 * threads_);
    std::atomic<size_t> next = 0;
    const auto work = [&](size_t /*begin*/, size_t /*end*/) {
      for (size_t i = next++; i < chunks; i = next++)
        body(count * i / chunks, count * (i + 1) / chunks);
    };
    const absl::Cleanup restore = [own = std::exchange(current, outer_)] { current = own; };
    ParallelRanges(std::min(chunks, threads_), work);
  }

 private:
  size_t threads_;
  Scheduler* outer_;
};

}  // namespace

absl::StatusOr<TrainedEmbedding> TrainEmbedding(const Graph& graph, const TrainOptions& options,
                                                const TrainControl& control) {
  FS_RETURN_IF_ERROR(ValidateTrainOptions(options, graph));
  FS_ASSIGN_OR_RETURN(const Embedder* embedder, EmbedderFor(options.preset));
  std::optional<ThreadCap> cap;
  if (options.threads > 0) cap.emplace(options.threads);
  TrainControl scheduled = control;
  scheduled.scheduler = Scheduler::current;
  return embedder->Train(graph, options, scheduled);
}

absl::StatusOr<std::string> ResolveDevice(std::string_view device) {
  FS_ASSIGN_OR_RETURN(const NeuralEmbedder* autoencoder, LoadAutoencoder());
  return autoencoder->ResolveDevice(device);
}

absl::Status CheckDevicesInUse() {
  const NeuralEmbedder* autoencoder = LoadedAutoencoder();
  return autoencoder == nullptr ? absl::OkStatus() : autoencoder->CheckDevicesInUse();
}

}  // namespace fairseed
