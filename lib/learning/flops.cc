#include "lib/learning/flops.h"

#include <algorithm>
#include <cmath>
#include <utility>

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

// Those who adopted before half of the first one's word of mouth could have arrived.
std::span<const NodeId> FirstOf(const EventLog& log, size_t item, const Delays& delays) {
  const auto times =
      std::span(log.times).subspan(log.offsets[item], log.offsets[item + 1] - log.offsets[item]);
  const auto later =
      std::ranges::upper_bound(times, times[0] + static_cast<int64_t>(delays.Quantile(0.5)));
  return std::span(log.people).subspan(log.offsets[item], later - times.begin());
}

}  // namespace

std::optional<Flops> FindFlops(const Graph& graph, const LearnedModel& model) {
  const EventLog& log = graph.log();
  const auto [begin, end] = std::ranges::minmax(log.times);
  std::vector<std::pair<int64_t, size_t>> items;
  for (size_t item = 0; item < log.num_items(); ++item) {
    if (FirstOf(log, item, model.delays).size() >= kFewestSeeds)
      items.emplace_back(log.times[log.offsets[item]], item);
  }
  std::ranges::sort(items, std::greater());
  if (std::ssize(items) < kFewestInARow) return std::nullopt;

  Probabilities probabilities;
  probabilities.by_arc = model.ArcProbabilities(graph, EventLog::kNoCategory);
  const Attributor attributor(graph, probabilities, &model);
  Flops flops;
  double deviations = 0;
  for (const auto& [start, item] : items) {
    if (flops.campaigns == 0 && start < end - (end - begin) / 5) break;  // It is long past.
    double direct = 0;
    for (const NodeId seed : FirstOf(log, item, model.delays)) {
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
