// How a step uses several cores. Its work is cut into tasks in a way that does not depend on the
// threads, and LibTorch runs each on one thread. So any number of threads gives the same bytes, and
// even operations too small for LibTorch's own threads run side by side.
#ifndef FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TASKS_H_
#define FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TASKS_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "lib/embedding/autoencoder/tensors.h"

namespace fairseed::embedding {

// The rows [begin, end) of a tensor.
struct Rows {
  int64_t begin = 0;
  int64_t end = 0;

  Tensor Of(const Tensor& tensor) const { return tensor.slice(0, begin, end); }
};

// Nearly equal parts of [0, count), of at most `size` rows. A GPU takes all rows at once.
std::vector<Rows> SplitRows(int64_t count, int64_t size, at::Device device);

// They start in this order, so the longest should come first.
using Tasks = std::vector<std::function<void()>>;

// Runs them with autograd off, and throws what one of them threw. For a GPU they run in turn.
void RunTasks(const Tasks& tasks, at::Device device);

// Keeps LibTorch to the calling thread, for all that this thread asks of it from now on.
void UseOneLibTorchThread();

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TASKS_H_
