#include "lib/embedding/autoencoder/train.h"

#include <ATen/ops/cat.h>
#include <c10/core/CachingDeviceAllocator.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <new>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/autoencoder/autoencoder.h"
#include "lib/embedding/autoencoder/checkpoint.h"
#include "lib/embedding/autoencoder/convergence.h"
#include "lib/embedding/autoencoder/device.h"
#include "lib/embedding/autoencoder/schedule.h"
#include "lib/embedding/autoencoder/training_data.h"

namespace fairseed {
namespace embedding {
namespace {

using Clock = std::chrono::steady_clock;

// The host waits for the device only to report, so a GPU can queue this many steps. The CPU has
// nothing to wait for and takes longer over a large step, so it reports after as many blocks.
int64_t StepsBetweenReports(const Recipe& recipe, at::Device device) {
  constexpr int64_t kSteps = 16;
  if (!UsesHostKernels(device)) return kSteps;
  return std::clamp<int64_t>(kSteps * kBlockItems / recipe.batch_size, 1, kSteps);
}

int64_t GpuBytes(const at::Device& device) {
  if (!device.is_cuda()) return 0;
  auto* allocator = dynamic_cast<c10::DeviceAllocator*>(c10::GetAllocator(device.type()));
  return allocator == nullptr
             ? 0
             : allocator->getDeviceStats(device.index()).allocated_bytes[0].current;
}

absl::Status Diverged(const TrainProgress& progress) {
  return absl::OutOfRangeError(
      absl::StrCat("training diverged: the loss or the vectors are not finite in epoch ",
                   progress.epoch, " of the ", TrainPhaseName(progress.phase),
                   " phase; lower the learning rate or the weights"));
}

// The batch on which a run's start and end are compared. It has a size of its own, as a few rows
// would say little about the rest.
Batch AssessmentBatch(const TrainingData& data) {
  Recipe recipe = data.recipe;
  recipe.batch_size = 512;
  return BatchPlanner(recipe, data.features, data.edges, data.sensitive)
      .Plan(0, /*reconstruct=*/true, /*criticize=*/false);
}

class Run {
 public:
  Run(const TrainingData& data, at::Device device, const TrainControl& control)
      : recipe_(data.recipe),
        control_(control),
        fingerprint_(data.Fingerprint()),
        assessed_(AssessmentBatch(data)),
        planner_(data.recipe, data.features, data.edges, data.sensitive),
        schedule_(data.recipe, planner_.steps_per_epoch()),
        autoencoder_(data.recipe, data.features, data.edges, data.sensitive, device, control.stop),
        report_interval_(StepsBetweenReports(data.recipe, device)),
        norm_interval_(planner_.steps_per_epoch()) {}

  absl::StatusOr<EmbeddingModel> Train() {
    const Control stop{.stop = control_.stop};
    FS_RETURN_IF_ERROR(stop.Check());
    const Assessment untrained = autoencoder_.Assess(assessed_);
    int64_t step = 0;
    if (!control_.resume_from.empty()) {
      FS_ASSIGN_OR_RETURN(
          step, RestoreCheckpoint(control_.resume_from, fingerprint_, autoencoder_.State()));
    }
    Clock::time_point saved = Clock::now();
    Clock::time_point next_export = saved;
    while (step < schedule_.steps()) {
      FS_ASSIGN_OR_RETURN(step, TrainUntilReport(step, stop));
      if (control_.on_progress) control_.on_progress(progress_);
      if (control_.on_pretrained && step < schedule_.steps() &&
          progress_.phase == TrainPhase::kAutoencoder && schedule_[step].phase != progress_.phase) {
        FS_ASSIGN_OR_RETURN(const EmbeddingModel plain, autoencoder_.Export(planner_, stop));
        control_.on_pretrained(plain.vectors);
      }
      if (const Clock::time_point now = Clock::now(); control_.on_vectors && now >= next_export) {
        FS_ASSIGN_OR_RETURN(const EmbeddingModel current, autoencoder_.Export(planner_, stop));
        control_.on_vectors(current.vectors);
        next_export =
            now + std::max<Clock::duration>(10 * (Clock::now() - now), std::chrono::seconds(1));
      }
      if (control_.on_checkpoint && step < schedule_.steps() &&
          Clock::now() - saved >= control_.checkpoint_interval) {
        FS_RETURN_IF_ERROR(
            control_.on_checkpoint(EncodeCheckpoint(fingerprint_, step, autoencoder_.State())));
        saved = Clock::now();
      }
    }
    FS_ASSIGN_OR_RETURN(EmbeddingModel model, autoencoder_.Export(planner_, stop));
    // No loss has seen the last step's update.
    const auto finite = [](float value) { return std::isfinite(value); };
    const Assessment trained = autoencoder_.Assess(assessed_);
    if (!std::ranges::all_of(model.vectors.values, finite) ||
        !std::ranges::all_of(model.scale, finite) || !std::isfinite(trained.loss)) {
      return Diverged(progress_);
    }
    FS_RETURN_IF_ERROR(CheckConvergence(untrained, trained, model.vectors.num_nodes()));
    if (control_.on_vectors) control_.on_vectors(model.vectors);
    return model;
  }

  const TrainProgress& progress() const { return progress_; }

 private:
  Batch BatchFor(int64_t step) {
    const StepPlan plan = schedule_[step];
    return planner_.Plan(step, plan.trains_autoencoder(), plan.trains_critics());
  }

  // Fills progress_, and returns the next step.
  absl::StatusOr<int64_t> TrainUntilReport(int64_t first, const Control& stop) {
    const Clock::time_point start = Clock::now();
    Tensor sums;
    size_t rows = 0;
    StepPlan plan;
    int64_t step = first;
    do {
      FS_RETURN_IF_ERROR(stop.Check());
      plan = schedule_[step];
      const Batch batch = next_ ? *std::exchange(next_, std::nullopt) : BatchFor(step);
      const Tensor terms = autoencoder_.Train(batch, plan, {[&] {
                                                if (step + 1 < schedule_.steps())
                                                  next_ = BatchFor(step + 1);
                                              }});
      sums = sums.defined() ? sums.add(terms) : terms;
      rows += batch.nodes.size();
    } while (++step % report_interval_ != 0 && !plan.ends_phase);
    // The norms take a pass over all weights, so they are renewed only as epochs end.
    if (!norms_.defined() || plan.ends_phase || step / norm_interval_ != first / norm_interval_)
      norms_ = autoencoder_.Norms();
    const std::vector<float> terms = Download(at::cat({sums.div(step - first), norms_}));
    const std::chrono::duration<double> elapsed = Clock::now() - start;

    progress_ = {.phase = plan.phase,
                 .epoch = plan.epoch,
                 .epochs = plan.epochs,
                 .step = step,
                 .steps = schedule_.steps(),
                 .rows_per_second = static_cast<double>(rows) / elapsed.count()};
    progress_.gpu_bytes = GpuBytes(sums.device());
    AddLosses(terms, plan);
    if (!std::isfinite(progress_.losses.total)) return Diverged(progress_);
    return step;
  }

  // `terms` are those of Autoencoder::Train, and then the two norms.
  void AddLosses(const std::vector<float>& terms, const StepPlan& plan) {
    LossTerms& losses = progress_.losses;
    losses.reconstruction = terms[Autoencoder::kReconstruction];
    losses.edge_attributes = terms[Autoencoder::kEdgeAttributes];
    losses.kl = terms[Autoencoder::kKl];
    losses.first_order = terms[Autoencoder::kFirstOrder];
    if (plan.trains_autoencoder() && recipe_.l1_weight > 0) losses.l1 = terms[terms.size() - 2];
    if (plan.trains_autoencoder() && recipe_.l2_weight > 0) losses.l2 = terms.back();
    losses.total = losses.Weighted(recipe_);
    for (size_t i = 0; plan.trains_critics() && i < recipe_.sensitive.size(); ++i) {
      const double distance = terms[Autoencoder::kDistances + i];
      progress_.critics.push_back({recipe_.sensitive[i].name, distance});
      losses.total += recipe_.sensitive[i].beta * distance;
    }
  }

  const Recipe& recipe_;
  const TrainControl& control_;
  uint64_t fingerprint_;
  Batch assessed_;
  BatchPlanner planner_;
  std::optional<Batch> next_;  // Planned during the step before it.
  Schedule schedule_;
  Autoencoder autoencoder_;
  int64_t report_interval_;
  int64_t norm_interval_;
  Tensor norms_;
  TrainProgress progress_;
};

absl::StatusOr<TrainedEmbedding> TrainOnDevice(const Graph& graph, const TrainOptions& options,
                                               const TrainControl& control) {
  const absl::Cleanup restore = [own = std::exchange(Scheduler::current, control.scheduler)] {
    Scheduler::current = own;
  };
  UseOneLibTorchThread();
  FS_ASSIGN_OR_RETURN(const at::Device device, OpenDevice(options.device));
  if (control.on_progress) control.on_progress({.phase = TrainPhase::kFeatures});
  FS_ASSIGN_OR_RETURN(const TrainingData data,
                      PrepareTraining(graph, options, {.stop = control.stop}));
  Run run(data, device, control);
  FS_ASSIGN_OR_RETURN(EmbeddingModel model, run.Train());
  return TrainedEmbedding{std::move(model), data.recipe, device.str(), run.progress()};
}

template <typename Function>
auto CatchTorchErrors(const Function& function) -> decltype(function()) {
  try {
    return function();
  } catch (const c10::Error& error) {
    return absl::Status(
        IsOutOfMemory(error) ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kInternal,
        absl::StrCat("LibTorch failed: ", MessageOf(error)));
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("training ran out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(
        absl::StrCat("training failed: ", std::string_view(error.what()).substr(0, 1000)));
  }
}

}  // namespace

absl::StatusOr<TrainedEmbedding> AutoencoderEmbedder::Train(const Graph& graph,
                                                            const TrainOptions& options,
                                                            const TrainControl& control) const {
  return CatchTorchErrors([&] { return TrainOnDevice(graph, options, control); });
}

absl::StatusOr<std::string> AutoencoderEmbedder::ResolveDevice(std::string_view device) const {
  return CatchTorchErrors([&]() -> absl::StatusOr<std::string> {
    FS_ASSIGN_OR_RETURN(const at::Device found, OpenDevice(device));
    return found.str();
  });
}

absl::Status AutoencoderEmbedder::CheckDevicesInUse() const {
  for (const at::Device& device : OpenedDevices()) {
    absl::Status status = CatchTorchErrors([&] { return TestKernels(device); });
    if (!status.ok() && !absl::IsResourceExhausted(status)) return status;
  }
  return absl::OkStatus();
}

}  // namespace embedding

const NeuralEmbedder* LoadedAutoencoder() {
  static const embedding::AutoencoderEmbedder autoencoder;
  return &autoencoder;
}

absl::StatusOr<const NeuralEmbedder*> LoadAutoencoder() { return LoadedAutoencoder(); }

}  // namespace fairseed
