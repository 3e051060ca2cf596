#include "lib/sampling/opening.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "lib/sampling/kernels.h"

namespace fairseed {

std::optional<Opening> OpeningFor(const Network& forward, std::span<const NodeId> seeds) {
  // Beyond this, the hash map below would cost more than a short run saves.
  constexpr size_t kMaxArcsAtOnce = 1 << 18;
  size_t arcs = 0;
  for (const NodeId seed : seeds) arcs += forward.arcs->degree(seed);
  if (forward.options.model != Model::kIndependentCascade || !forward.accept_widths.empty() ||
      forward.options.hop_limit() == 0 || forward.options.within || arcs > kMaxArcsAtOnce) {
    return std::nullopt;
  }

  double live = 0;  // Of the seeds' arcs, on average.
  absl::flat_hash_map<NodeId, uint32_t> places;
  std::vector<double> misses;
  Opening opening;
  for (const NodeId seed : seeds) places[seed] = UINT32_MAX;
  for (const NodeId seed : seeds) {
    for (ArcId arc = forward.arcs->offsets[seed]; arc < forward.arcs->offsets[seed + 1]; ++arc) {
      if (forward.WasReached(forward.arcs->neighbors[arc])) continue;
      const double probability =
          forward.widths.empty() ? forward.uniform : 1.0 * forward.widths[arc] / Network::kCertain;
      live += probability;
      const auto [place, is_new] = places.try_emplace(forward.arcs->neighbors[arc], misses.size());
      if (place->second == UINT32_MAX) continue;
      if (is_new) {
        opening.nodes.push_back(place->first);
        misses.push_back(1);
      }
      misses[place->second] *= 1 - probability;
    }
  }
  // Skipping spends about as much on a seed or a live arc as this does on a vector of neighbors.
  if (forward.skips() && 1.0 * misses.size() / kMaxLanes > seeds.size() + 2 * live)
    return std::nullopt;
  const size_t padded = (misses.size() + kMaxLanes - 1) / kMaxLanes * kMaxLanes;
  opening.nodes.resize(padded);
  opening.widths.resize(padded);
  std::ranges::transform(misses, opening.widths.begin(), [](double miss) {
    return static_cast<uint32_t>((1 - miss) * Network::kCertain);
  });
  return opening;
}

}  // namespace fairseed
