// Tensors on their way to and from a device. This header and those that include it are
// private to the library: they bring in LibTorch, and their functions throw what it throws.
#ifndef FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TENSORS_H_
#define FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TENSORS_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <span>
#include <stop_token>
#include <string_view>
#include <vector>

namespace fairseed::embedding {

using at::Tensor;

// Without the backtrace, and short enough for a status.
std::string_view MessageOf(const c10::Error& error);
bool IsOutOfMemory(const c10::Error& error);

// Whether steps on `device` are cut into parts for the threads, and use the kernels of kernels.h. A
// GPU takes each step whole, and all of it through LibTorch's operators.
bool UsesHostKernels(at::Device device);

// While one lives, the CPU of this process takes a GPU's path through the trainer, so that the path
// can be tested and its calls counted without a GPU. No run may be under way as it begins or ends.
class GpuPathOnCpu {
 public:
  GpuPathOnCpu();
  ~GpuPathOnCpu();
  GpuPathOnCpu(const GpuPathOnCpu&) = delete;
  GpuPathOnCpu& operator=(const GpuPathOnCpu&) = delete;
};

// A flat tensor on `device`, sent without waiting. On the CPU it is a view of `values`, which must
// then outlive it and which it must not change.
Tensor Upload(const std::vector<float>& values, at::Device device);
Tensor Upload(const std::vector<int64_t>& values, at::Device device);
Tensor Upload(const std::vector<uint32_t>& values, at::Device device);  // Each below 2^31.

// The values of a contiguous tensor on the CPU.
std::span<float> Floats(const Tensor& host);

// Waits for the device. LibTorch's profiler shows each call under this name.
inline constexpr char kDownloadEvent[] = "fairseed::Download";
std::vector<float> Download(const Tensor& tensor);

// Not initialized, and in memory that is quick to read at random.
Tensor Table(int64_t rows, int64_t columns, at::Device device);

// Random tensors that depend on `key` and on no global generator. Uniform has mean 0 and is the
// same on every device; after a stop it returns early, with values that must not be used. Normal is
// drawn on the device.
Tensor Uniform(int64_t rows, int64_t columns, double deviation, uint64_t key, at::Device device,
               const std::stop_token& stop = {});
Tensor NormalLike(const Tensor& tensor, uint64_t key);

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_AUTOENCODER_TENSORS_H_
