// The most recently used of some immutable values, up to a number of bytes. Thread-safe.
#ifndef FAIRSEED_SERVICES_COMMON_CACHE_H_
#define FAIRSEED_SERVICES_COMMON_CACHE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/status_macros.h"

namespace fairseed {

class Cache {
 public:
  explicit Cache(size_t capacity_bytes) : capacity_(capacity_bytes) {}

  // The value of `key`, which must always have the type T. If it is missing, one caller runs
  // `make` while the others wait. A value lives as long as anyone holds it, cached or not.
  template <typename T>
  absl::StatusOr<std::shared_ptr<const T>> Get(const std::string& key,
                                               const std::function<absl::StatusOr<T>()>& make) {
    FS_ASSIGN_OR_RETURN(const Value value, Find(key, [&]() -> absl::StatusOr<Value> {
                          FS_ASSIGN_OR_RETURN(T made, make());
                          const size_t bytes = made.MemoryBytes();
                          return Value{std::make_shared<const T>(std::move(made)), bytes};
                        }));
    return std::static_pointer_cast<const T>(value.object);
  }

  // Counts as a use of `key`, if it is there.
  void Touch(const std::string& key);
  void ErasePrefix(std::string_view prefix);
  std::vector<std::string> Keys();

 private:
  struct Value {
    std::shared_ptr<const void> object;
    size_t bytes = 0;
  };
  struct Entry {
    std::mutex making;
    Value value;  // Written under both `making` and mutex_.
    uint64_t last_use = 0;
  };

  absl::StatusOr<Value> Find(const std::string& key,
                             const std::function<absl::StatusOr<Value>()>& make);
  void Evict();  // Requires mutex_.

  const size_t capacity_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>, std::less<>> entries_;  // Guarded by mutex_.
  uint64_t clock_ = 0;                                                  // Guarded by mutex_.
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_CACHE_H_
