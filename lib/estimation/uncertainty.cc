#include "lib/estimation/uncertainty.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lib/base/portable_math.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/estimation/timed_counter.h"

namespace fairseed {
namespace {

// The 97.5th percentile, by Fisher's expansion; within 0.1% from 7 degrees of freedom on.
double StudentQuantile(double freedom) {
  return 1.95996 + (2.37227 + (2.82250 + 2.55585 / freedom) / freedom) / freedom;
}

// The mean of so few draws is noisier than the estimate, so they give only the spread around it.
template <typename Of>
void Center(const Estimate& estimate, std::span<Reach> draws, const Of& of) {
  double sum = 0;
  for (Reach& draw : draws) sum += of(draw).value;
  if (sum == 0) return;
  for (Reach& draw : draws) of(draw).value *= estimate.value * draws.size() / sum;
}

// `offset` keeps a value of 0 finite.
template <typename Of>
void Widen(Estimate& estimate, std::span<const Reach> draws, double offset, const Of& of) {
  const double count = draws.size();
  double sum = 0;
  double squares = 0;
  for (const Reach& draw : draws) {
    const double value = PortableLog(of(draw).value + offset);
    sum += value;
    squares += value * value;
  }
  const double variance = std::max(squares - sum * sum / count, 0.0) / (count - 1);
  const double margin = StudentQuantile(count - 1) * std::sqrt(variance * (1 + 1 / count));
  estimate.low = std::clamp(PortableExp(sum / count - margin) - offset, 0.0, estimate.low);
  estimate.high = std::clamp(PortableExp(sum / count + margin) - offset, estimate.high, 1.0);
}

}  // namespace

absl::StatusOr<Reach> WidenByDraws(Reach reach, std::span<const NodeId> seeds, size_t draws,
                                   const SourceOfDraw& source_of, uint64_t random_seed,
                                   const Control& control) {
  // Reverse samples were chosen because cascades are large, and those vary little.
  constexpr int64_t kFewestForADraw = 128;
  const int64_t cascades =
      std::max(kFewestForADraw,
               reach.flow == Flow::kForward ? 3 * reach.samples / static_cast<int64_t>(draws) : 0);
  std::vector<Reach> drawn;
  std::vector<size_t> steering;
  double person = 0;  // As a share of the audience.
  for (size_t draw = 0; draw < draws; ++draw) {
    control.Report("simulating", draw, draws);
    FS_ASSIGN_OR_RETURN(const std::unique_ptr<SampleSource> source, source_of(draw));
    const Control own = control.Within(1.0 / (draws - draw));
    TimedCounter counter(*source, seeds, own);
    const uint64_t stream = SubKey(StreamKey(random_seed, Purpose::kUncertainty), draw);
    FS_ASSIGN_OR_RETURN(const Tally tally, counter.Run({Flow::kForward, stream, 0, cascades}));
    reach.time_limited |= counter.cut_short();
    drawn.push_back(Summarize(tally, Flow::kForward, source->groups(), /*error=*/0.5));
    person = 1.0 / source->groups().people;
    steering = source->groups().Steering();
  }
  Center(reach.total, drawn, [](Reach& draw) -> auto& { return draw.total; });
  for (size_t g = 0; g < reach.groups.size(); ++g)
    Center(reach.groups[g], drawn, [g](Reach& draw) -> auto& { return draw.groups[g]; });
  for (Reach& draw : drawn) static_cast<Disparity&>(draw) = DisparityOf(draw.groups, steering);
  Widen(reach.total, drawn, person, [](const Reach& draw) { return draw.total; });
  for (size_t g = 0; g < reach.groups.size(); ++g)
    Widen(reach.groups[g], drawn, person, [g](const Reach& draw) { return draw.groups[g]; });
  Widen(reach.least, drawn, person, [](const Reach& draw) { return draw.least; });
  // A gap can lie on either side of a tie, so its scale is set by the reach.
  Widen(reach.gap, drawn, person + reach.total.value, [](const Reach& draw) { return draw.gap; });
  Widen(reach.ratio, drawn, 1, [](const Reach& draw) { return draw.ratio; });
  return reach;
}

}  // namespace fairseed
