#include "lib/estimation/precision.h"

#include <algorithm>

namespace fairseed {
namespace {

constexpr double kRelativeMargin = 0.05;
constexpr size_t kManyGroups = 16;
// Work is counted in people visited, at some 10 to 50 ns each: these are about 0.4 s and 10 s.
constexpr double kCostlyWork = 16e6;
constexpr double kCostlyWorkForEachPerson = 24;
constexpr double kMostWork = 400e6;
// To rule out a rare cascade that reaches everyone, a margin of 5% of a reach r takes about
// 160 / r cascades, each of which visits r times the people. So the cap rises with the audience.
constexpr double kMostWorkForEachPerson = 400;
// A half-width that the caller asks for gets this many samples, whatever they cost.
constexpr double kSamplesOnRequest = 1 << 21;

}  // namespace

Precision::Limits Precision::LimitsFor(double reach, double total, bool costly) const {
  if (options_.half_width) return {*options_.half_width, 1};
  const double slack = options_.rough ? 2.5 : 1;
  // Seeds who reach no one in the audience are measured to a twentieth of a person.
  const double level =
      total > 0 ? std::max(reach, costly ? total : total / 10) : 1.0 / groups_.people;
  return {slack * std::clamp(0.02 * total, 0.0005, 0.002), slack * kRelativeMargin * level};
}

Precision::Limits Precision::LimitsFor(const Group& group, double reach, double total,
                                       bool costly) const {
  Limits limits = LimitsFor(reach, total, costly);
  if (costly && !options_.half_width)
    limits.half_width = std::max(limits.half_width, 0.25 / group.size());
  return limits;
}

// Starting a sample and counting it cost about as much as two visits, and one for every four
// groups.
double Precision::Work(const Tally& tally) const {
  return tally.visits + tally.samples * (2 + groups_.size() / 4.0);
}

double Precision::CostlyWork() const {
  return (kCostlyWork + kCostlyWorkForEachPerson * groups_.num_nodes()) / (options_.rough ? 4 : 1);
}

double Precision::Excess(const Reach& reach, const Tally& tally) const {
  const double times = Work(tally) / CostlyWork();
  const bool costly = times >= 1;
  const double leeway = costly && !options_.half_width ? times * times : 1;
  // Many intervals that hold together are wide long after their estimates have settled.
  const double margin_leeway = groups_.size() > kManyGroups ? std::min(leeway, 2.0) : 1;
  const auto excess_of = [&](const Estimate& estimate, const Limits& limits) {
    return std::max(estimate.half_width() / limits.half_width / leeway,
                    estimate.margin() / limits.margin / margin_leeway);
  };
  const double total = reach.total.value;
  double excess = excess_of(reach.total, LimitsFor(total, total, costly));
  for (size_t g = 0; g < groups_.size(); ++g) {
    if (!groups_[g].measured()) continue;
    const Estimate& own = reach.groups[g];
    excess = std::max(excess, excess_of(own, LimitsFor(groups_[g], own.value, total, costly)));
    if (own.value == 0 || options_.half_width || options_.rough) continue;
    // A margin falls no faster than 1 / work, so this gives up as soon as it is plainly too costly.
    const double by_itself = own.margin() / (kRelativeMargin * own.value);
    if (by_itself * times < 1) excess = std::max(excess, by_itself);
  }
  return excess;
}

double Precision::Room(const Tally& tally) const {
  const double room = std::max(kMostWork, kMostWorkForEachPerson * groups_.people) / Work(tally);
  return options_.half_width ? std::max(room, kSamplesOnRequest / tally.samples) : room;
}

}  // namespace fairseed
