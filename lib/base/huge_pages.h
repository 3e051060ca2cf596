// Random reads of a large array spend most of their time on page tables, unless its pages are huge.
#ifndef FAIRSEED_LIB_BASE_HUGE_PAGES_H_
#define FAIRSEED_LIB_BASE_HUGE_PAGES_H_

#include <cstddef>
#include <vector>

namespace fairseed {

// A hint, which a kernel may pass over. Memory that is not yet written costs nothing to convert.
void PreferHugePages(const void* data, size_t bytes);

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
