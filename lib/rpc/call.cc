#include "lib/rpc/call.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "lib/base/guarded.h"

namespace fairseed {

grpc::Status Handle(grpc::ServerContext* context,
                    const std::function<absl::Status(std::stop_token)>& handler) {
  // The synchronous server tells of a cancellation only when asked.
  std::stop_source stop;
  const std::jthread watcher([&](const std::stop_token& handled) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, handled, std::chrono::milliseconds(20),
                           [&] { return handled.stop_requested(); })) {
      if (context->IsCancelled()) stop.request_stop();
    }
  });
  const absl::Status status = Guarded([&] { return handler(stop.get_token()); });
  // The text travels in trailers, which fail above 8 KiB once escaped.
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, 2400))};
}

}  // namespace fairseed
