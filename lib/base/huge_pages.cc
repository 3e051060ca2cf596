#include "lib/base/huge_pages.h"

#include <sys/mman.h>

#include <cstdint>

#include "lib/base/parallel.h"
#include "tbb/task_arena.h"

namespace fairseed {

void PreferHugePages(const void* data, size_t bytes) {
  constexpr uintptr_t kPage = 2 << 20;
  constexpr int kCollapse = 25;  // MADV_COLLAPSE, since Linux 6.1.
  constexpr int kPopulate = 23;  // MADV_POPULATE_WRITE, since Linux 5.14.
  const size_t skip = -reinterpret_cast<uintptr_t>(data) % kPage;
  if (bytes < skip + kPage) return;
  char* first = const_cast<char*>(static_cast<const char*>(data)) + skip;
  const size_t pages = (bytes - skip) / kPage;
  for (const int advice : {MADV_HUGEPAGE, kCollapse}) madvise(first, pages * kPage, advice);
  // Clearing new pages can take longer than filling them, so all threads do it. The caller may be
  // within a loop, and must not be given another part of that while it waits.
  tbb::this_task_arena::isolate([&] {
    ParallelFor(pages, [&](size_t page) { madvise(first + page * kPage, kPage, kPopulate); });
  });
}

}  // namespace fairseed
