// The discriminator D of the adversarial paper for one sensitive attribute, as a Wasserstein critic
// with a gradient penalty. Its matrices are so small that autograd would take most of the time, so
// its gradients are written out. The last layer's biases cancel in every contrast, and are left
// out.
//
// The network hardly sees that one group lies a few percent nearer to the mean of all codes. But
// distances in many dimensions are so alike that such a group supplies far more than its share of
// the people nearest to a cluster's center, by whom Fair Selection divides the seeds. So the
// Wasserstein distance between the groups' radii, which one dimension allows to be exact, is added
// to the network's. Both are in standard deviations, so they count alike.
#ifndef FAIRSEED_LIB_EMBEDDING_AUTOENCODER_CRITIC_H_
#define FAIRSEED_LIB_EMBEDDING_AUTOENCODER_CRITIC_H_

#include <array>
#include <cstdint>
#include <vector>

#include "lib/embedding/autoencoder/batch.h"
#include "lib/embedding/autoencoder/layers.h"

namespace fairseed::embedding {

class Critic {
 public:
  // A radius is measured in standardized codes, so `compares_radii` suits vectors that are those.
  Critic(int64_t dimensions, int64_t heads, bool compares_radii, uint64_t key, at::Device device);

  struct Measure {
    Tensor distance;
    Tensor gradient;  // Of the distance, by the codes; undefined unless asked for.
  };

  // Takes `steps` steps toward a larger distance (line 8 of Algorithm 1). Then measures the
  // distance for the encoder (line 6): half the sum over values v of D_v(Z_v) - D_v(Z_others),
  // which for two values is D(Z_A) - D(Z_B), plus the same for the radii. `codes` has a row for
  // each row of the batch; `rounds` counts earlier calls.
  Measure TrainAndMeasure(const Tensor& codes, const CriticSample& sample, int steps,
                          int64_t rounds, double rate, bool with_gradient);

  // By the three layers' weights and the first two's biases: the gradients of the sum of
  // `output_weights` times the heads' outputs on the first `plain` inputs, plus the penalty on the
  // others. Those have a weight of 1 for their own head. It uses up the inputs.
  std::array<Tensor, 5> Gradients(const Tensor& inputs, const Tensor& output_weights,
                                  int64_t plain) const;

  void AppendState(std::vector<Tensor>& state) const;

 private:
  // The two hidden layers' outputs, and the gradients of the weighted outputs by their inputs.
  struct Trace {
    Tensor hidden[2];
    Tensor gradients[2];
  };
  Trace ForwardAndBack(const Tensor& inputs, const Tensor& output_weights) const;

  Layers layers_;
  bool compares_radii_;
};

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_CRITIC_H_
