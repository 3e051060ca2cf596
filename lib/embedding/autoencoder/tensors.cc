#include "lib/embedding/autoencoder/tensors.h"

#include <ATen/Context.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/record_function.h>

#include <atomic>
#include <cmath>
#include <span>

#include "absl/strings/match.h"
#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"
#include "lib/base/random.h"

namespace fairseed::embedding {
namespace {

std::atomic<int> gpu_paths_on_cpu = 0;

template <typename T>
Tensor UploadArray(const std::vector<T>& values, at::ScalarType type, at::Device device) {
  if (values.empty()) return at::empty({0}, at::device(device).dtype(type));
  const Tensor host = at::from_blob(const_cast<T*>(values.data()), {std::ssize(values)}, type);
  return device.is_cpu() ? host : host.pin_memory().to(device, type, /*non_blocking=*/true);
}

}  // namespace

bool UsesHostKernels(at::Device device) { return device.is_cpu() && gpu_paths_on_cpu == 0; }

GpuPathOnCpu::GpuPathOnCpu() { ++gpu_paths_on_cpu; }
GpuPathOnCpu::~GpuPathOnCpu() { --gpu_paths_on_cpu; }

std::span<float> Floats(const Tensor& host) {
  TORCH_CHECK(host.is_contiguous());
  return {host.data_ptr<float>(), static_cast<size_t>(host.numel())};
}

std::string_view MessageOf(const c10::Error& error) {
  return std::string_view(error.what_without_backtrace()).substr(0, 1000);
}

bool IsOutOfMemory(const c10::Error& error) {
  const std::string_view text = MessageOf(error);
  return absl::StrContains(text, "out of memory") || absl::StrContains(text, "allocate memory") ||
         absl::StrContains(text, "_ALLOC_FAILED");  // From cuBLAS and cuSOLVER.
}

Tensor Upload(const std::vector<float>& values, at::Device device) {
  return UploadArray(values, at::kFloat, device);
}

Tensor Upload(const std::vector<int64_t>& values, at::Device device) {
  return UploadArray(values, at::kLong, device);
}

Tensor Upload(const std::vector<uint32_t>& values, at::Device device) {
  return UploadArray(values, at::kInt, device);
}

std::vector<float> Download(const Tensor& tensor) {
  RECORD_USER_SCOPE(kDownloadEvent);
  const Tensor host = tensor.detach().cpu().contiguous();
  const std::span<float> values = Floats(host);
  return {values.begin(), values.end()};
}

Tensor Table(int64_t rows, int64_t columns, at::Device device) {
  Tensor table = at::empty({rows, columns}, at::device(device).dtype(at::kFloat));
  if (device.is_cpu()) PreferHugePages(table.data_ptr(), table.nbytes());
  return table;
}

Tensor Uniform(int64_t rows, int64_t columns, double deviation, uint64_t key, at::Device device,
               const std::stop_token& stop) {
  const Tensor host = Table(rows, columns, at::kCPU);
  const std::span<float> values = Floats(host);
  const double width = deviation * std::sqrt(12.0);
  ParallelRanges(rows, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end && !stop.stop_requested(); ++row) {
      Random random(SubKey(key, row));
      for (float& value : values.subspan(row * columns, columns))
        value = static_cast<float>((random.Unit() - 0.5) * width);
    }
  });
  return host.to(device);
}

Tensor NormalLike(const Tensor& tensor, uint64_t key) {
  at::Generator generator = at::globalContext().defaultGenerator(tensor.device()).clone();
  generator.set_current_seed(key);
  return at::empty(tensor.sizes(), tensor.options()).normal_(0, 1, generator);
}

}  // namespace fairseed::embedding
