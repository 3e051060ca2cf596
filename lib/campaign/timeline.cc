#include "lib/campaign/timeline.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/portable_math.h"

namespace fairseed {
namespace {

// Ascending.
std::vector<int64_t> TimesWhere(std::span<const Adopter> adopters, const auto& counts) {
  std::vector<int64_t> times;
  for (const Adopter& one : adopters) {
    if (one.has_time() && counts(one)) times.push_back(one.time);
  }
  std::ranges::sort(times);
  return times;
}

bool AreWholeDaysApart(std::span<const int64_t> times) {
  return std::ranges::all_of(times, [&](int64_t time) { return (time - times[0]) % kOneDay == 0; });
}

// Each of `times` is a delay after the start, or as likely any time from `first` to `last`.
int64_t LikeliestStart(std::span<const int64_t> times, int64_t first, int64_t last, bool dates,
                       const Delays& delays) {
  constexpr size_t kMostTried = 512;
  const int64_t lead = dates ? 0 : std::llround(delays.Quantile(0.01));
  const double span = last - first + delays.Quantile(0.5);
  const size_t stride = 1 + times.size() / kMostTried;
  std::pair<double, int64_t> best{-1, 0};
  for (size_t tried = 0; tried < times.size(); tried += stride) {
    const int64_t start = times[tried] - lead;
    double fit = 0;
    for (size_t i = 0; i < times.size(); i += stride) {
      const double lag = times[i] - start;
      if (lag < 0) continue;
      const double density = dates ? (delays.ShareBefore(lag + kOneDay / 2.0) -
                                      delays.ShareBefore(lag - kOneDay / 2.0)) /
                                         kOneDay
                                   : delays.Density(lag);
      fit += PortableLog(1 + span * density);
    }
    if (fit > best.first) best = {fit, start};
  }
  return best.second;
}

}  // namespace

int64_t SettleTimes(std::span<Adopter> adopters, std::optional<int64_t> as_of) {
  const std::vector<int64_t> times = TimesWhere(adopters, [](const Adopter&) { return true; });
  const int64_t last = times.back();
  // Midnight in another time zone shows only in the differences.
  if (!AreWholeDaysApart(times) || (times[0] == last && last % kOneDay != 0))
    return as_of.value_or(last);
  const int64_t end = as_of && *as_of > last ? *as_of : last + kOneDay;
  for (Adopter& one : adopters) {
    if (one.has_time()) one.time += std::min(kOneDay, end - last) / 2;
  }
  return end;
}

int64_t StartOf(std::span<const Adopter> adopters, const Graph& graph, const Delays* delays) {
  if (const auto told = TimesWhere(adopters, [](const Adopter& one) { return one.is_seed; });
      !told.empty())
    return told[told.size() / 2];
  absl::flat_hash_set<NodeId> followers;
  for (const Adopter& seed : adopters | std::views::filter(&Adopter::is_seed))
    followers.insert(graph.out()[seed.person].begin(), graph.out()[seed.person].end());
  const auto names_a_seed = [&](const Adopter& one) {
    return one.referrer != Adopter::kNone && adopters[one.referrer].is_seed;
  };
  const std::vector<int64_t> all = TimesWhere(adopters, [](const Adopter&) { return true; });
  const std::vector<int64_t> near = TimesWhere(adopters, [&](const Adopter& one) {
    return one.referrer == Adopter::kNone ? followers.contains(one.person) : names_a_seed(one);
  });
  if (delays == nullptr || near.empty()) return all[0];
  const int64_t start = LikeliestStart(near, all[0], all.back(), AreWholeDaysApart(all), *delays);
  const std::vector<int64_t> referred = TimesWhere(adopters, names_a_seed);
  return referred.empty() ? start : std::min(start, referred[0]);
}

}  // namespace fairseed
