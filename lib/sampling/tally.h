// Counts of who was reached in a range of samples. The sums are integers, so the tally of a range
// is the same however it is split over threads and machines.
#ifndef FAIRSEED_LIB_SAMPLING_TALLY_H_
#define FAIRSEED_LIB_SAMPLING_TALLY_H_

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "absl/numeric/int128.h"

namespace fairseed {

enum class Flow {
  kForward,  // From seeds to those whom they reach.
  kReverse,  // From a person to those who would reach them.
};

// What cascades are to tell besides the reach of each group. Any of it makes them traced.
struct Detail {
  bool by_person = false;  // How often each person is reached.
  bool by_seed = false;    // What each seed alone reaches,
  bool in_groups = false;  // and that for each group apart.
  // Cascade i follows draw i % kPosteriorDraws from the posterior of learned probabilities.
  bool by_draw = false;
  bool by_time = false;    // When people are reached. It needs a posterior.
  bool singly = false;     // Each cascade's own counts.
  bool own_draws = false;  // Each cascade has a draw and a virality of its own, as a campaign does.

  bool any() const { return by_person || by_seed || by_draw || by_time || singly; }
};

// 0, a minute, ten, an hour, six, twelve, each day of a month, and then longer.
inline constexpr auto kCurveSeconds = [] {
  std::array<double, 41> seconds = {0, 60, 600, 3600, 21'600, 43'200};
  size_t next = 6;
  for (int day = 1; day <= 30; ++day) seconds[next++] = day * 86'400;
  for (const int day : {45, 60, 90, 180, 365}) seconds[next++] = day * 86'400;
  return seconds;
}();

inline constexpr size_t kPosteriorDraws = 32;

// The samples numbered [begin, end) of a random stream.
struct SampleRange {
  Flow flow = Flow::kForward;
  uint64_t stream = 0;
  int64_t begin = 0;
  int64_t end = 0;
  Detail detail;  // Forward only.
};

// Pairs of a node and a count above 0, by ascending node.
using NodeCounts = std::vector<std::pair<uint32_t, uint32_t>>;

void AddCounts(const NodeCounts& more, NodeCounts& sum);

// Of one count over samples.
struct Moments {
  uint64_t sum = 0;
  absl::uint128 squares = 0;

  void Add(uint64_t count) {
    sum += count;
    squares += count * count;
  }
  bool operator==(const Moments&) const = default;
};

// Bins of gaps from 0 to 1, each 1/512 of its octave wide, so that small gaps keep their digits.
// Bin 0 holds the gap 1, and higher bins hold smaller gaps.
int GapBin(double gap);
double GapOfBin(int bin);

// Forward, a sample is a cascade, and counts the weight reached in each group. In reverse, it is
// one member of each group, drawn by weight, and counts 1 for the group if a seed would reach them.
struct Tally {
  int64_t samples = 0;
  std::vector<Moments> groups;
  Moments total;        // Forward: the weight reached in the audience.
  uint64_t visits = 0;  // Nodes visited: what the samples cost.
  // Forward, with two or more groups that steer: how many cascades had each gap between them, by
  // its GapBin.
  std::map<int, int64_t> gaps;
  // For `by_seed`: the weight that only this seed reached, as [seed] or [seed][group].
  std::vector<int64_t> sole_hits;
  NodeCounts person_hits;  // For `by_person`, without those who were reached before.
  // For `by_draw`, [draw][group]: the weight reached. One more place counts the draw's cascades.
  std::vector<int64_t> draw_hits;
  // For `by_time`: the weight reached until each of kCurveSeconds since the one before, and later.
  std::vector<int64_t> time_hits;
  // For `singly`, ascending lists over the cascades: the weight reached in each group, then in the
  // audience, and last the worst steering group's share over the best one's, times kRatioUnits.
  std::vector<std::vector<uint32_t>> single;
  static constexpr double kRatioUnits = 1e6;

  Tally& operator+=(const Tally& other);
  bool operator==(const Tally&) const = default;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SAMPLING_TALLY_H_
