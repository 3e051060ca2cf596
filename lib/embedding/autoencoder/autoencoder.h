// The model, of which step.cc takes one step of training:
//
//   row -> InputLayer -> encoder -> code -> decoder -> OutputLayer -> row
//                                     |---> edge decoder, with the other end's code -> attributes
//                                     |---> its distance from the other end's code (SDNE)
//                                     '---> one critic for each sensitive attribute
#ifndef FAIRSEED_LIB_EMBEDDING_AUTOENCODER_AUTOENCODER_H_
#define FAIRSEED_LIB_EMBEDDING_AUTOENCODER_AUTOENCODER_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/embedding/autoencoder/batch.h"
#include "lib/embedding/autoencoder/convergence.h"
#include "lib/embedding/autoencoder/critic.h"
#include "lib/embedding/autoencoder/layers.h"
#include "lib/embedding/autoencoder/schedule.h"
#include "lib/embedding/autoencoder/sparse_ends.h"
#include "lib/embedding/model.h"

namespace fairseed::embedding {

// The arguments must outlive it.
class Autoencoder {
 public:
  // What Train returns. The critics' distances follow, from kDistances on.
  enum Term { kReconstruction, kEdgeAttributes, kKl, kFirstOrder, kDistances };

  // After a stop it returns early, and must not be used.
  Autoencoder(const Recipe& recipe, const Features& features, const EdgeTable& edges,
              const std::vector<Members>& sensitive, at::Device device,
              const std::stop_token& stop);

  // Takes one step, without waiting for the device, and returns the terms of its loss. Any of the
  // step's threads may run the tasks `meanwhile`.
  Tensor Train(const Batch& batch, const StepPlan& plan, const Tasks& meanwhile = {});

  // Changes nothing, and waits for the device. `batch` has no rows for the critics.
  Assessment Assess(const Batch& batch) const;

  // The sums of |w| and of w^2 over the weights of the encoder and the decoders. Like the
  // reconstruction loss, they are divided by the number of nodes.
  Tensor Norms() const;

  // Every weight and every optimizer's state.
  std::vector<Tensor> State() const;

  absl::StatusOr<EmbeddingModel> Export(const BatchPlanner& planner, const Control& control) const;

 private:
  class Step;  // In step.cc.

  static constexpr double kMostLogVariance = 8;  // Keeps a variance far from overflow.

  // The code's mean, followed if variational by the logarithm of its variance.
  Tensor Encode(const Tensor& sums) const;
  Tensor LogVariances(const Tensor& encoded) const;
  static Tensor KlLoss(const Tensor& weights, const Tensor& means, const Tensor& log_variances);
  Tensor EdgeLoss(const Batch& batch, const Tensor& codes) const;
  Tensor FirstOrderLoss(const Batch& batch, const Tensor& codes) const;

  const Recipe& recipe_;
  const EdgeTable& edges_;
  int64_t num_nodes_;
  at::Device device_;

  Tensor columns_;  // Features::columns.
  InputLayer input_;
  Parameter input_biases_;
  Layers encoder_;
  Layers decoder_;
  OutputLayer output_;
  Layers edge_decoder_;  // Empty if there is none.
  Tensor edge_values_;
  std::vector<Critic> critics_;
};

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_AUTOENCODER_H_
