#include "lib/embedding/autoencoder/tasks.h"

#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>

#include <atomic>
#include <utility>

#include "lib/base/parallel.h"

namespace fairseed::embedding {

std::vector<Rows> SplitRows(int64_t count, int64_t size, at::Device device) {
  std::vector<Rows> parts(UsesHostKernels(device) ? (count + size - 1) / size : count > 0);
  for (int64_t i = 0; i < std::ssize(parts); ++i)
    parts[i] = {count * i / std::ssize(parts), count * (i + 1) / std::ssize(parts)};
  return parts;
}

void RunTasks(const Tasks& tasks, at::Device device) {
  std::atomic<size_t> next = 0;
  const auto work = [&](size_t /*begin*/, size_t /*end*/) {
    UseOneLibTorchThread();
    const at::NoGradGuard no_gradient;
    for (size_t task = next++; task < tasks.size(); task = next++) tasks[task]();
  };
  UsesHostKernels(device) ? ParallelRanges(tasks.size(), work) : work(0, 0);
}

// LibTorch keeps a count for each thread. The first query on a thread resets it, so that must come
// before the change. MKL has a count of its own, which the change sets too.
void UseOneLibTorchThread() {
  thread_local bool set = false;
  if (at::get_num_threads() != 1 || !std::exchange(set, true)) at::set_num_threads(1);
}

}  // namespace fairseed::embedding
