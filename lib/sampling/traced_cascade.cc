#include "lib/sampling/traced_cascade.h"

#include <algorithm>
#include <bit>
#include <queue>
#include <tuple>
#include <utility>

#include "lib/base/huge_pages.h"
#include "lib/base/portable_math.h"

namespace fairseed {

TracedCascade::TracedCascade(const Network& forward, std::span<const NodeId> seeds)
    : network_(forward),
      seeds_(seeds),
      people_(std::make_unique_for_overwrite<NodeId[]>(forward.num_nodes() + 2)),
      places_(HugeVector<uint32_t>(forward.num_nodes())),
      ends_(std::make_unique_for_overwrite<uint32_t[]>(forward.num_nodes() + 1)),
      live_(std::make_unique_for_overwrite<ArcId[]>(kLiveBatch + forward.max_degree + kMaxLanes)) {
  std::ranges::fill(places_, kUnseen);
  for (const NodeId node : forward.options.reached) places_[node] = 0;
  ends_[0] = 0;
}

bool TracedCascade::TakesPart(NodeId seed, uint64_t key, const PosteriorDraw* draw) const {
  const bool drawn = draw != nullptr && !std::ranges::binary_search(network_.options.engaged, seed);
  return network_.Accepts(seed, key, drawn ? draw->OfSeed(seed) : 1);
}

size_t TracedCascade::SkipToLiveArcs(NodeId node, uint64_t key, ArcId* live) const {
  const double pace = std::bit_cast<float>(network_.paces[0]);
  const double end = network_.arcs->offsets[node + 1];
  Random random(SubKey(key, node));
  size_t count = 0;
  for (double arc = network_.arcs->offsets[node];; arc = live[count++] + 1) {
    const double unit = random.Unit();  // The gap, -ln(1 - unit), is at least that.
    if (arc + pace * unit >= end) return count;
    arc -= pace * PortableLog(1 - unit);
    if (arc >= end) return count;
    live[count] = static_cast<ArcId>(arc);
  }
}

// Takes the arcs that would be live at the most that the draw can give, and tests those.
size_t TracedCascade::ThinArcs(NodeId node, uint64_t key, PosteriorDraw& draw, ArcId* live) const {
  const double most = draw.TurnTo(node);
  const int doublings = std::bit_width(static_cast<uint32_t>(std::min(most, 0x1p30)));
  const NodeId* neighbors = network_.arcs->neighbors.data();
  const auto drawn = [&](ArcId arc) {
    return network_.starts.empty()
               ? Draw(key, arc)
               : (Draw(key, neighbors[arc]) - network_.starts[arc]) % Network::kCertain;
  };
  const size_t found = FindLiveArcs(network_, key, {&node, 1}, live, nullptr, doublings).live_arcs;
  const auto beyond = [&](ArcId arc) { return drawn(arc) >= most * network_.widths[arc]; };
  const std::span<ArcId> possible(live, std::remove_if(live, live + found, beyond));
  for (const ArcId arc : possible) draw.FetchReceiver(neighbors[arc]);
  size_t count = 0;
  for (const ArcId arc : possible) {
    const double width = network_.widths[arc];
    live[count] = arc;
    count += drawn(arc) < width * draw.OfArc(arc, width / Network::kCertain);
  }
  return count;
}

Expansion TracedCascade::Expand(std::span<const NodeId> nodes, uint64_t key, PosteriorDraw* draw,
                                uint32_t* ends) {
  const bool uniform = network_.kernel == Network::Kernel::kSkipUniform;
  if (!uniform && draw == nullptr) return FindLiveArcs(network_, key, nodes, live_.get(), ends);
  Expansion done;
  for (; done.nodes < nodes.size() && done.live_arcs < kLiveBatch; ++done.nodes) {
    if (constexpr size_t kAhead = 4; !uniform && done.nodes + 2 * kAhead < nodes.size()) {
      const Adjacency& arcs = *network_.arcs;
      __builtin_prefetch(&arcs.offsets[nodes[done.nodes + 2 * kAhead]]);
      const NodeId soon = nodes[done.nodes + kAhead];
      __builtin_prefetch(network_.widths.data() + arcs.offsets[soon]);
      __builtin_prefetch(arcs.neighbors.data() + arcs.offsets[soon]);
      draw->FetchSender(soon);
    }
    ArcId* const live = live_.get() + done.live_arcs;
    done.live_arcs += uniform ? SkipToLiveArcs(nodes[done.nodes], key, live)
                              : ThinArcs(nodes[done.nodes], key, *draw, live);
    ends[done.nodes] = done.live_arcs;
  }
  return done;
}

std::span<const NodeId> TracedCascade::Run(uint64_t key, PosteriorDraw* draw) {
  for (uint32_t place = 1; place < size_; ++place) places_[people_[place]] = kUnseen;
  uint32_t size = 1;
  starters_.clear();
  targets_.clear();
  for (uint32_t index = 0; index < seeds_.size(); ++index) {
    if (!TakesPart(seeds_[index], key, draw)) continue;
    starters_.push_back(index);
    places_[people_[size] = seeds_[index]] = size;
    ++size;
  }
  const NodeId* neighbors = network_.arcs->neighbors.data();
  uint32_t next = 1;
  for (uint32_t hops = 0; next < size && hops < network_.options.hop_limit(); ++hops) {
    for (const uint32_t level_end = size; next < level_end;) {
      const auto [nodes, live] =
          Expand({&people_[next], level_end - next}, key, draw, &ends_[next]);
      const size_t first = targets_.size();
      for (const size_t end = next + nodes; next < end; ++next) ends_[next] += first;
      targets_.resize(first + live);
      // No branch depends on a place, so the cache misses of many arcs overlap.
      uint32_t* const targets = targets_.data() + first;
      for (size_t i = 0; i < live; ++i)
        __builtin_prefetch(&places_[targets[i] = neighbors[live_[i]]]);
      for (size_t i = 0; i < live; ++i) {
        const NodeId node = people_[size] = targets[i];
        const uint32_t place = targets[i] = places_[node] = std::min(places_[node], size);
        size += place == size;
      }
    }
  }
  size_ = size;
  expanded_ = next;
  key_ = key;
  if (network_.options.within) DropLate();
  return {&people_[1], size_ - 1};
}

// Dijkstra's method. Under a deadline, a person passes on the first two seeds that come in time.
void TracedCascade::Time() {
  sole_.assign(size_, kNone);
  sole_[0] = kSeveral;
  arrivals_.assign(size_, 0);
  using Arrival = std::tuple<float, uint32_t, uint32_t>;  // At a place, from a seed.
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> coming;
  for (uint32_t place = 1; place <= starters_.size(); ++place)
    coming.emplace(0, place, starters_[place - 1]);
  const double deadline = network_.options.within.value_or(INFINITY);
  while (!coming.empty() && std::get<0>(coming.top()) <= deadline) {
    const auto [time, place, seed] = coming.top();
    coming.pop();
    const uint32_t before = sole_[place];
    if (before == seed || before == kSeveral) continue;
    sole_[place] = before == kNone && network_.options.within ? seed : kSeveral;
    if (before == kNone) arrivals_[place] = time;
    for (uint32_t i = ends_[place - 1]; place < expanded_ && i < ends_[place]; ++i) {
      if (sole_[targets_[i]] != kSeveral)
        coming.emplace(time + network_.Delay(people_[place], people_[targets_[i]], key_),
                       targets_[i], seed);
    }
  }
}

void TracedCascade::DropLate() {
  Time();
  uint32_t kept = 1;
  for (uint32_t place = 1; place < size_; ++place) {
    places_[people_[place]] = kUnseen;
    people_[kept] = people_[place];
    arrivals_[kept] = arrivals_[place];
    sole_[kept] = sole_[place];
    kept += sole_[kept] != kNone;
  }
  size_ = kept;
}

std::span<const float> TracedCascade::Arrivals() {
  if (!network_.options.within) Time();
  return std::span(arrivals_).subspan(1, size_ - 1);
}

// Each seed's mark spreads over the live arcs. A person's changes at most twice, from none to one
// seed and then to several, so this takes at most two passes over the arcs.
std::span<const uint32_t> TracedCascade::SoleSeeds() {
  if (network_.options.within) return std::span(sole_).subspan(1, size_ - 1);
  sole_.assign(size_, kNone);
  sole_[0] = kSeveral;
  std::vector<std::pair<uint32_t, uint32_t>> changes;  // A place, and its new mark.
  for (uint32_t place = 1; place <= starters_.size(); ++place)
    changes.emplace_back(place, sole_[place] = starters_[place - 1]);
  for (size_t next = 0, hops = 0; next < changes.size() && hops < network_.options.hop_limit();
       ++hops) {
    for (const size_t level_end = changes.size(); next < level_end; ++next) {
      const auto [place, mark] = changes[next];
      for (uint32_t i = ends_[place - 1]; i < ends_[place]; ++i) {
        uint32_t& own = sole_[targets_[i]];
        if (own != mark && own != kSeveral)
          changes.emplace_back(targets_[i], own = own == kNone ? mark : kSeveral);
      }
    }
  }
  return std::span(sole_).subspan(1);
}

}  // namespace fairseed
