#include "services/common/cache.h"

#include <algorithm>
#include <ranges>

#include "lib/rpc/metrics.h"

namespace fairseed {

absl::StatusOr<Cache::Value> Cache::Find(const std::string& key,
                                         const std::function<absl::StatusOr<Value>()>& make) {
  std::unique_lock lock(mutex_);
  const auto [place, is_new] = entries_.try_emplace(key);
  if (is_new) place->second = std::make_shared<Entry>();
  const std::shared_ptr<Entry> entry = place->second;
  entry->last_use = ++clock_;
  lock.unlock();

  const std::scoped_lock making(entry->making);
  const bool hit = entry->value.object != nullptr;
  Count(Counted::kCacheLookups, {{"cache", "graph"}, {"result", hit ? "hit" : "miss"}});
  if (hit) return entry->value;
  absl::StatusOr<Value> value = make();
  lock.lock();
  if (value.ok()) entry->value = *value;
  Evict();
  return value;
}

void Cache::Evict() {
  constexpr size_t kMaxEntries = 1024;
  size_t bytes = 0;
  for (const auto& [key, entry] : entries_) bytes += entry->value.bytes;
  while (bytes > capacity_ || entries_.size() > kMaxEntries) {
    const auto oldest =
        std::ranges::min_element(entries_, {}, [](const auto& e) { return e.second->last_use; });
    bytes -= oldest->second->value.bytes;
    entries_.erase(oldest);
  }
}

void Cache::Touch(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = entries_.find(key); entry != entries_.end()) {
    entry->second->last_use = ++clock_;
  }
}

void Cache::ErasePrefix(std::string_view prefix) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [&](const auto& entry) { return entry.first.starts_with(prefix); });
}

std::vector<std::string> Cache::Keys() {
  const std::scoped_lock lock(mutex_);
  const auto keys = std::views::keys(entries_);
  return {keys.begin(), keys.end()};
}

}  // namespace fairseed
