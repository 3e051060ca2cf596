// Random reads of a large array spend most of their time on page tables, unless its pages are huge.
#ifndef FAIRSEED_LIB_BASE_HUGE_PAGES_H_
#define FAIRSEED_LIB_BASE_HUGE_PAGES_H_

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace fairseed {

// A hint, which a kernel may pass over. Memory that is not yet written costs nothing to convert.
inline void PreferHugePages(const void* data, size_t bytes) {
  constexpr uintptr_t kPage = 2 << 20;
  constexpr int kCollapse = 25;  // MADV_COLLAPSE, since Linux 6.1.
  const size_t skip = -reinterpret_cast<uintptr_t>(data) % kPage;
  if (bytes < skip + kPage) return;
  char* first = const_cast<char*>(static_cast<const char*>(data)) + skip;
  for (const int advice : {MADV_HUGEPAGE, kCollapse})
    madvise(first, (bytes - skip) / kPage * kPage, advice);
}

template <typename T>
std::vector<T> HugeVector(size_t size) {
  std::vector<T> values;
  values.reserve(size);
  PreferHugePages(values.data(), size * sizeof(T));
  values.resize(size);
  return values;
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_HUGE_PAGES_H_
