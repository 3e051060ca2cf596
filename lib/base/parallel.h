// Loops on all the threads that the process may use. Their bodies may run in any order.
#ifndef FAIRSEED_LIB_BASE_PARALLEL_H_
#define FAIRSEED_LIB_BASE_PARALLEL_H_

#include <cstddef>
#include <thread>

#include "tbb/blocked_range.h"
#include "tbb/parallel_for.h"

namespace fairseed {

// Calls body(begin, end) for ranges that together cover [0, count).
template <typename Body>
void ParallelRanges(size_t count, const Body& body) {
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer cannot see how the prebuilt TBB orders its tasks, but it can follow this.
  const std::jthread other([&] { body(count / 2, count); });
  body(0, count / 2);
#else
  tbb::parallel_for(tbb::blocked_range<size_t>(0, count),
                    [&](const auto& range) { body(range.begin(), range.end()); });
#endif
}

template <typename Body>
void ParallelFor(size_t count, const Body& body) {
  ParallelRanges(count, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) body(i);
  });
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_PARALLEL_H_
