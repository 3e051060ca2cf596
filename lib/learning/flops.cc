#include "lib/learning/flops.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "absl/container/flat_hash_map.h"
#include "lib/base/portable_math.h"
#include "lib/learning/attribution.h"

namespace fairseed {
namespace {

constexpr int kFewestInARow = 3;
constexpr size_t kFewestSeeds = 5;
constexpr double kLeastExpected = 10;  // Of the seeds' followers. Among fewer, no flop would show.

std::vector<Adopter> AdoptersOf(const EventLog& log, size_t item) {
  absl::flat_hash_map<NodeId, uint32_t> places;
  for (uint32_t e = log.offsets[item]; e < log.offsets[item + 1]; ++e)
    places[log.people[e]] = e - log.offsets[item];
  std::vector<Adopter> adopters;
  for (uint32_t e = log.offsets[item]; e < log.offsets[item + 1]; ++e) {
    adopters.push_back(
        {log.people[e], log.times[e],
         log.referrer(e) == EventLog::kNoOne ? Adopter::kNone : places[log.referrer(e)]});
  }
  return adopters;
}

struct Launch {
  int64_t time;
  size_t item;
  std::span<const NodeId> seeds;
};

// The first crowd that adopted before half of its first one's word of mouth could have arrived, if
// only a few strays came before it.
std::optional<Launch> LaunchOf(const EventLog& log, size_t item, const Delays& delays) {
  constexpr size_t kSeedsForAStray = 4;
  const auto times =
      std::span(log.times).subspan(log.offsets[item], log.offsets[item + 1] - log.offsets[item]);
  const auto median = static_cast<int64_t>(delays.Quantile(0.5));
  for (size_t strays = 0;; ++strays) {
    const size_t fewest = std::max(kFewestSeeds, kSeedsForAStray * strays);
    if (strays + fewest > times.size()) return std::nullopt;
    if (times[strays + fewest - 1] > times[strays] + median) continue;
    const size_t later = std::ranges::upper_bound(times, times[strays] + median) - times.begin();
    return Launch{times[strays], item,
                  std::span(log.people).subspan(log.offsets[item] + strays, later - strays)};
  }
}

}  // namespace

std::optional<Flops> FindFlops(const Graph& graph, const LearnedModel& model) {
  const EventLog& log = graph.log();
  const auto [begin, end] = std::ranges::minmax(log.times);
  std::vector<Launch> launches;
  for (size_t item = 0; item < log.num_items(); ++item) {
    if (const auto launch = LaunchOf(log, item, model.delays)) launches.push_back(*launch);
  }
  std::ranges::stable_sort(launches, std::greater(), &Launch::time);
  if (std::ssize(launches) < kFewestInARow) return std::nullopt;

  Probabilities probabilities;
  probabilities.by_arc = model.ArcProbabilities(graph, EventLog::kNoCategory);
  const Attributor attributor(graph, probabilities, &model);
  Flops flops;
  double deviations = 0;
  for (const auto& [start, item, seeds] : launches) {
    if (flops.campaigns == 0 && start < end - (end - begin) / 5) break;  // It is long past.
    double direct = 0;
    for (const NodeId seed : seeds) {
      for (ArcId arc = graph.out().offsets[seed]; arc < graph.out().offsets[seed + 1]; ++arc)
        direct += probabilities.by_arc[arc];
    }
    if (direct * model.delays.ShareBefore(end - start) < kLeastExpected) continue;
    Tallied spread = attributor.Attribute(AdoptersOf(log, item), end).spread;
    if (log.category(item) >= 0)
      spread = spread.Expecting(model.senders.category_levels[log.category(item)]);
    const double variance =
        PortableLog(1 + model.virality_dispersion + model.level_doubt + 1 / spread.expected);
    const double deviation =
        (PortableLog((spread.count + 0.5) / (spread.expected + 0.5)) + variance / 2) /
        std::sqrt(variance);
    if (deviation > -1) break;
    deviations += deviation;
    ++flops.campaigns;
    flops.spread.Add(spread);
  }
  constexpr double kOnceInAThousand = 3.1;
  if (flops.campaigns < kFewestInARow ||
      -deviations < kOnceInAThousand * std::sqrt(flops.campaigns))
    return std::nullopt;
  return flops;
}

}  // namespace fairseed
