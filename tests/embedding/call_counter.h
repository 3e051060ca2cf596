// Counts what a run asks of LibTorch, through the callbacks that its profiler uses.
#ifndef FAIRSEED_TESTS_EMBEDDING_CALL_COUNTER_H_
#define FAIRSEED_TESTS_EMBEDDING_CALL_COUNTER_H_

#include <ATen/record_function.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>

#include "lib/embedding/autoencoder/tensors.h"

namespace fairseed::embedding {

struct CallCounts {
  int64_t operators = 0;  // Views included, but not the calls that one operator makes of another.
  int64_t waits = 0;      // The calls that return only once a GPU has done all its work.
};

// Counts the calls of this thread while it lives. On a GPU's path that thread makes them all.
class CallCounter {
 public:
  CallCounter() : handle_(at::addThreadLocalCallback(at::RecordFunctionCallback(Enter, Leave))) {
    State() = {};
  }
  ~CallCounter() { at::removeCallback(handle_); }
  CallCounter(const CallCounter&) = delete;
  CallCounter& operator=(const CallCounter&) = delete;

  CallCounts counts() const { return State().counts; }

 private:
  struct ThreadState {
    CallCounts counts;
    int depth = 0;
  };
  static ThreadState& State() {
    thread_local ThreadState state;
    return state;
  }

  static bool IsOperator(std::string_view name) { return name.starts_with("aten::"); }

  // These give the host a value, or a result whose shape depends on the values.
  static bool Waits(std::string_view name) {
    constexpr std::string_view kNames[] = {
        kDownloadEvent,   "aten::item",     "aten::is_nonzero",
        "aten::equal",    "aten::nonzero",  "aten::masked_select",
        "aten::_unique2", "aten::bincount", "aten::unique_consecutive"};
    return std::ranges::count(kNames, name) > 0;
  }

  static std::unique_ptr<at::ObserverContext> Enter(const at::RecordFunction& call) {
    ThreadState& state = State();
    if (state.depth == 0 && Waits(call.name())) ++state.counts.waits;
    if (IsOperator(call.name()) && state.depth++ == 0) ++state.counts.operators;
    return nullptr;
  }

  static void Leave(const at::RecordFunction& call, at::ObserverContext* /*context*/) {
    if (IsOperator(call.name())) --State().depth;
  }

  at::CallbackHandle handle_;
};

}  // namespace fairseed::embedding

#endif  // FAIRSEED_TESTS_EMBEDDING_CALL_COUNTER_H_
