#include "lib/learning/arcs.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "lib/base/huge_pages.h"

namespace fairseed {
namespace {

using Order = LogEvidence::Pair::Order;

constexpr double kFixedPoint = 0x1p30;
constexpr float kMostSure = 0.99F;  // Keeps the hazard of an arc that always works finite.

// A factor without `share` of an event. The counts are a pass behind, so it may be more than they
// hold.
float Without(float share, float doubt) {
  return std::max(1 - share * doubt, 1 / (1 + 16 * doubt));
}

}  // namespace

struct Arcs::Sums {
  Sums(size_t arc_strata, size_t bins) {
    strata.fill(std::vector<CountAndExposure>(arc_strata));
    lags.fill(std::vector<double>(bins));
  }

  void operator+=(const Sums& other) {
    for (const int c : {kInfluence, kTaste}) {
      spread[c] += other.spread[c];
      std::ranges::transform(lags[c], other.lags[c], lags[c].begin(), std::plus());
      for (size_t s = 0; s < strata[c].size(); ++s) strata[c][s] += other.strata[c][s];
    }
    counts.insert(counts.end(), other.counts.begin(), other.counts.end());
  }

  std::array<std::vector<CountAndExposure>, 2> strata;
  std::array<DispersionSums, 2> spread;
  std::array<std::vector<double>, 2> lags;
  std::vector<LearnedModel::ArcCount> counts;
};

// All that this changes belongs to the sender and their adoptions, or is a sum.
class Arcs::SenderPass {
 public:
  SenderPass(Arcs& all, Task task, const LagDistribution& delay, FitState& state, Sums& sums)
      : all_(all),
        evidence_(*all.evidence_),
        task_(task),
        delay_(delay),
        state_(state),
        sums_(sums) {
    for (size_t bin = 0; bin < all.bins_.size(); ++bin) {
      lags_[bin] = {static_cast<float>(delay.masses()[bin] / all.bins_.width(bin)),
                    static_cast<float>(delay.Before(bin + 0.5))};
    }
    for (const int c : {kInfluence, kTaste}) dispersions_[c] = all.channels_[c].dispersion;
    if (task == Task::kReceivers) receiver_sums_ = all.receiver_sums_.local().data();
  }

  void Run(NodeId person, Rates* rates) {
    person_ = person;
    first_arc_ = evidence_.graph.out().offsets[person];
    slots_ = evidence_.SlotsOf(person);
    if (slots_.empty() && rates == nullptr) return;
    FetchNextSenders(rates != nullptr);
    Expose();
    CountPairs();
    for (Arc& arc : arcs_) {
      for (const int c : {kInfluence, kTaste}) {
        arc.exposure[c] = task_ == Task::kBegin ? 0 : std::max(arc.exposure[c], 0.0F);
        arc.weight[c] = 1 / (1 + dispersions_[c] * arc.rate[c] * arc.exposure[c]);
      }
    }
    if (rates != nullptr) return WriteRates(*rates);
    TallySlots();
    if (task_ == Task::kSenders) TallyTasteOfSender();
    if (task_ == Task::kReceivers) TallyReceivers();
  }

 private:
  struct Lag {
    float density;  // Of the delay, for each microsecond.
    float before;   // The share of delays that are shorter.
  };
  struct Arc {
    // It was there for the slots [begin, end), and from `doubted` on its target only with
    // `present`.
    uint32_t begin;
    uint32_t doubted;
    uint32_t end;
    float present;
    bool referred;
    // By channel. The rate is without the arc's own factor, and for influence without the pull.
    std::array<float, 2> rate;
    std::array<float, 2> exposure;
    std::array<float, 2> count;
    std::array<float, 2> squares;
    std::array<float, 2> weight;  // As in regression.h.

    float There(size_t slot) const { return slot < doubted ? 1 : present; }
  };
  // An exposure to influence over each kind of arc, and to taste.
  using Kinds = std::array<double, 3>;
  static constexpr int kTasteKind = 2;
  static constexpr size_t kAhead = 32;  // Arcs.

  Adoption& AdoptionAt(size_t slot) const { return state_.adoptions[slots_[slot].event]; }
  NodeId Target(size_t rank) const { return evidence_.graph.out().neighbors[first_arc_ + rank]; }
  size_t Stratum(size_t rank) const { return all_.covariates_.arcs[first_arc_ + rank]; }
  float Factor(const Arc& arc, int c) const {
    return (1 + dispersions_[c] * arc.count[c]) * arc.weight[c];
  }
  uint32_t FirstSlotFrom(int64_t time) const {
    if (time > last_time_) return slots_.size();
    if (time <= first_time_) return 0;
    return std::ranges::lower_bound(slots_, time, {}, &LogEvidence::Slot::time) - slots_.begin();
  }

  void FetchSums(NodeId target) const {
    const auto* bytes = reinterpret_cast<const char*>(&receiver_sums_[target]);
    __builtin_prefetch(bytes, 1);
    __builtin_prefetch(bytes + sizeof(ReceiverSums) - 1, 1);
  }

  // Most senders have few arcs, so their first followers are fetched during the sender before.
  void FetchNextSenders(bool everyone) const {
    const Adjacency& out = evidence_.graph.out();
    const auto after = [&](NodeId person) {
      do {
        ++person;
      } while (!everyone && person < out.num_nodes() && evidence_.SlotsOf(person).empty());
      return person;
    };
    const NodeId next = after(person_);
    if (next == out.num_nodes()) return;
    for (const NodeId target : out[next] | std::views::take(kAhead)) {
      __builtin_prefetch(&all_.receivers_[target]);
      if (receiver_sums_ != nullptr) FetchSums(target);
    }
    const ArcId later = out.offsets[after(next)];
    __builtin_prefetch(out.neighbors.data() + later);
  }

  // As if no follower had taken up any of the items.
  void Expose() {
    first_time_ = slots_.empty() ? INT64_MAX : slots_.front().time;
    last_time_ = slots_.empty() ? INT64_MAX : slots_.back().time;
    before_.assign(1, {});
    watched_.clear();
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
      const Adoption& own = AdoptionAt(slot);
      const double whole = own.virality * watched_.emplace_back(delay_.Before(own.watched));
      const Kinds last = before_.back();
      before_.push_back({last[0] + whole * own.pulls[0], last[1] + whole * own.pulls[1],
                         last[2] + own.remaining});
    }
    const Graph& graph = evidence_.graph;
    const float taste = all_.taste_senders_[person_];
    size_t shown = 0;  // Arcs that only a referral shows.
    arcs_.resize(graph.out().degree(person_));
    for (size_t rank = 0; rank < arcs_.size(); ++rank) {
      if (rank + kAhead < arcs_.size()) __builtin_prefetch(&all_.receivers_[Target(rank + kAhead)]);
      const Receiver& receiver = all_.receivers_[Target(rank)];
      const Span span = evidence_.referrals.SpanOf(first_arc_ + rank);
      Arc& arc = arcs_[rank] = {.begin = FirstSlotFrom(span.begin),
                                .end = FirstSlotFrom(span.end),
                                .present = receiver.presence.present,
                                .referred = graph.history().IsReferred(first_arc_ + rank)};
      arc.end = std::max(arc.begin, arc.end);
      arc.doubted = std::clamp(FirstSlotFrom(receiver.presence.left), arc.begin, arc.end);
      for (const int c : {kInfluence, kTaste}) {
        const int kind = c == kTaste ? kTasteKind : arc.referred;
        arc.rate[c] = all_.channels_[c].strata[Stratum(rank)] * receiver.factors[c];
        const double sure = before_[arc.doubted][kind];
        arc.exposure[c] =
            sure - before_[arc.begin][kind] + arc.present * (before_[arc.end][kind] - sure);
      }
      arc.rate[kTaste] *= taste;
      if (arc.referred) shown += static_cast<size_t>(arc.rate[kInfluence] = span.empty() ? 0 : 1);
    }
    for (size_t rank = 0; shown > 0 && rank < arcs_.size(); ++rank) {
      if (arcs_[rank].referred) arcs_[rank].rate[kInfluence] /= shown;
    }
  }

  // By channel, how much less the pair's follower was exposed than Expose took them to be. An arc
  // has one try, so a success uses up all of it.
  std::array<float, 2> Spared(size_t slot, const LogEvidence::Pair& pair, float influenced) const {
    const Adoption& own = AdoptionAt(slot);
    const float there = arcs_[pair.rank].There(slot);
    std::array<float, 2> spared = {there * watched_[slot], there * own.remaining};
    if (pair.order == Order::kBefore) return spared;
    // That a strong arc had not worked by then is more likely a long delay than a failure.
    const auto [density, before] = lags_[pair.lag];
    const float strength =
        state_.InfluenceHazard(own, &pair - evidence_.pairs.data()) / (density + 1e-30F);
    const float tried = before * std::max(1 - strength * (1 - before), 0.0F);
    spared[kInfluence] -= tried + influenced * (1 - tried);
    spared[kTaste] -= std::max(state_.adoptions[pair.target].spent - own.spent, 0.0F);
    return spared;
  }

  // Slots are in the order of people and all else in that of items, so each link from a slot to its
  // followers' events would wait for memory. Each is fetched some slots before the next needs it.
  void FetchAheadOf(size_t slot) const {
    const auto event_at = [&](size_t ahead) {
      return evidence_.SlotAfter(slots_[slot], ahead).event;
    };
    __builtin_prefetch(&state_.adoptions[event_at(24)], 1);
    __builtin_prefetch(&evidence_.pair_offsets[event_at(24)]);
    const uint64_t first = evidence_.pair_offsets[event_at(14)];
    __builtin_prefetch(evidence_.pairs.data() + first);
    __builtin_prefetch(state_.hazards.data() + first, 1);
    for (const LogEvidence::Pair& pair : evidence_.PairsOf(event_at(5)))
      __builtin_prefetch(&state_.adoptions[pair.target]);
  }

  void CountPairs() {
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
      FetchAheadOf(slot);
      const Adoption& own = AdoptionAt(slot);
      for (const LogEvidence::Pair& pair : evidence_.PairsOf(slots_[slot].event)) {
        Arc& arc = arcs_[pair.rank];
        const std::array<float, 2> caused = state_.Caused(evidence_, own, pair);
        const std::array<float, 2> spared = Spared(slot, pair, caused[kInfluence]);
        arc.exposure[kInfluence] -= spared[kInfluence] * own.virality * own.pulls[arc.referred];
        arc.exposure[kTaste] -= spared[kTaste];
        if (task_ == Task::kBegin) continue;
        for (const int c : {kInfluence, kTaste}) {
          arc.count[c] += caused[c];
          arc.squares[c] += caused[c] * caused[c];
        }
        sums_.lags[kInfluence][pair.lag] += caused[kInfluence];
        if (evidence_.IsOneWay(first_arc_ + pair.rank))
          sums_.lags[kTaste][pair.lag] += caused[kTaste];
      }
    }
  }

  // An arc that only a referral shows is a stand-in for those that have not worked yet, so such
  // arcs together have a rate of 1 at any time.
  void TallySlots() {
    steps_.assign(slots_.size() + 1, {});
    Kinds open = {};
    double referred = 1e-30;
    for (const Arc& arc : arcs_) {
      const Kinds own = {arc.referred ? 0 : arc.rate[kInfluence] * arc.weight[kInfluence], 0,
                         arc.rate[kTaste] * Factor(arc, kTaste)};
      if (arc.referred) referred += arc.rate[kInfluence] * Factor(arc, kInfluence);
      if (arc.begin == 0 && arc.doubted == slots_.size()) {
        for (const int kind : {0, kTasteKind}) open[kind] += own[kind];
        continue;
      }
      for (const int kind : {0, kTasteKind}) {
        steps_[arc.begin][kind] += own[kind];
        steps_[arc.doubted][kind] -= own[kind] * (1 - arc.present);
        steps_[arc.end][kind] -= own[kind] * arc.present;
      }
    }
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
      Adoption& own = AdoptionAt(slot);
      for (const int kind : {0, kTasteKind}) open[kind] += steps_[slot][kind];
      std::array<CountAndExposure, 2> seen = {{{0, open[0] * watched_[slot]}, {0, watched_[slot]}}};
      double taste = open[kTasteKind];
      for (const LogEvidence::Pair& pair : evidence_.PairsOf(slots_[slot].event)) {
        const Arc& arc = arcs_[pair.rank];
        const std::array<float, 2> caused = state_.Caused(evidence_, own, pair);
        const double spared =
            Spared(slot, pair, caused[kInfluence])[kInfluence] * arc.rate[kInfluence];
        if (arc.referred) {
          seen[1] += {caused[kInfluence], -spared * Factor(arc, kInfluence) / referred};
        } else {
          seen[0] +=
              {caused[kInfluence] * arc.weight[kInfluence], -spared * arc.weight[kInfluence]};
        }
        if (pair.order == Order::kBefore) {
          taste -= arc.There(slot) * arc.rate[kTaste] * Factor(arc, kTaste);
        } else {
          SetHazards(own, pair, caused);
        }
      }
      own.taste = std::max(taste, 0.0);
      for (const int kind : {0, 1}) {
        if (all_.tallies_.by_slot[kind].empty()) continue;
        all_.tallies_.by_slot[kind][evidence_.person_slots[person_] + slot] = {
            static_cast<float>(seen[kind].count),
            static_cast<float>(std::max(seen[kind].exposure, 0.0))};
      }
    }
  }

  void SetHazards(const Adoption& own, const LogEvidence::Pair& pair,
                  const std::array<float, 2>& caused) {
    const Arc& arc = arcs_[pair.rank];
    const Receiver& receiver = all_.receivers_[Target(pair.rank)];
    const Adoption& target = state_.adoptions[pair.target];
    std::array<float, 2>& hazards = state_.hazards[&pair - evidence_.pairs.data()];
    for (const int c : {kInfluence, kTaste}) {
      const float sender =
          c == kTaste ? all_.taste_senders_.Doubt(person_) : own.doubts[arc.referred];
      hazards[c] = arc.rate[c] * arc.weight[c] *
                   (1 + dispersions_[c] * std::max(arc.count[c] - caused[c], 0.0F)) *
                   Without(arc.weight[c] * caused[c], sender) *
                   Without(arc.weight[c] * target.causes[c], receiver.doubts[c]);
      if (pair.order == Order::kOneWayTie) hazards[c] /= 2;
    }
    hazards[kInfluence] *=
        Without(arc.weight[kInfluence] * target.causes[kInfluence], own.virality_doubt);
    // The hazard of one try with the probability p is p f(t) / (1 - p F(t)).
    const auto [density, before] = lags_[pair.lag];
    const float p = hazards[kInfluence] * own.virality * own.pulls[arc.referred];
    hazards[kInfluence] *= (arc.referred ? -density : density) / std::max(p, 1.0F) /
                           (1 - std::min(p, kMostSure) * before);
  }

  // With the arc's own factor integrated out.
  CountAndExposure Weighted(const Arc& arc, int c) const {
    const double expected = arc.rate[c] * arc.exposure[c];
    const double weight = arc.weight[c];
    return {weight * arc.count[c], weight * expected,
            weight * weight * (arc.squares[c] + dispersions_[c] * expected * expected)};
  }

  void TallyTasteOfSender() {
    CountAndExposure seen;
    for (const Arc& arc : arcs_) seen += Weighted(arc, kTaste);
    seen.exposure /= all_.taste_senders_[person_];
    all_.taste_senders_.Observe(person_, seen);
  }

  // The factors of an arc's ends have taken up a part of its own. So it is judged by what they
  // would be without its weighted `count` and `expected`, and what that leaves in doubt is added to
  // its dispersion.
  void AddToSpread(const Arc& arc, int c, double count, double expected, double receiver_doubt) {
    double mean = arc.rate[c] * arc.exposure[c];
    double spread = 1 + dispersions_[c];
    for (const double doubt : {receiver_doubt, c == kTaste ? all_.taste_senders_.Doubt(person_)
                                                           : AdoptionAt(0).doubts[0]}) {
      mean *= Without(count, doubt) / Without(expected, doubt);
      spread *= 1 + doubt / Without(count, doubt);
    }
    // An exposure has one success at most, so two of them fall together less often than Poisson's
    // do.
    const double exposures = arc.end - arc.begin;
    if (exposures < 2) return;
    const double pairs = arc.count[c] * arc.count[c] - arc.squares[c];
    const double squares = arc.squares[c] - pairs / (exposures - 1);
    sums_.spread[c].Add(arc.count[c], squares, mean, spread - 1, dispersions_[c] / (spread - 1));
  }

  void TallyReceivers() {
    constexpr size_t kArcsForDispersion = 500'000;  // Enough to fix it to a few percent.
    const bool tells_dispersion =
        person_ % (1 + evidence_.graph.num_arcs() / kArcsForDispersion) == 0;
    for (size_t rank = 0; rank < arcs_.size(); ++rank) {
      if (rank + kAhead < arcs_.size()) FetchSums(Target(rank + kAhead));
      const Arc& arc = arcs_[rank];
      for (const int c : {kInfluence, kTaste}) {
        if (arc.exposure[c] == 0 || (c == kInfluence && arc.referred)) continue;
        const auto [count, expected, squares] = Weighted(arc, c);
        std::array<uint64_t, 3>& sums = receiver_sums_[Target(rank)][c];
        sums[0] += static_cast<int64_t>(count * kFixedPoint);
        sums[1] += static_cast<int64_t>(expected * kFixedPoint);
        sums[2] += static_cast<int64_t>(squares * kFixedPoint);
        sums_.strata[c][Stratum(rank)] += {count, expected};
        if (tells_dispersion)
          AddToSpread(arc, c, count, expected, all_.receivers_[Target(rank)].doubts[c]);
      }
    }
  }

  void WriteRates(Rates& rates) {
    double referred = 1e-30;
    for (const Arc& arc : arcs_) {
      if (arc.referred) referred += arc.rate[kInfluence] * Factor(arc, kInfluence) * arc.present;
    }
    for (size_t rank = 0; rank < arcs_.size(); ++rank) {
      const Arc& arc = arcs_[rank];
      const ArcId place = first_arc_ + rank;
      rates.influence[place] = arc.rate[kInfluence] * arc.weight[kInfluence] /
                               (arc.referred ? referred : rates.receivers[Target(rank)]);
      rates.taste[place] = arc.rate[kTaste] * Factor(arc, kTaste);
      if (arc.count[kInfluence] > 0) sums_.counts.push_back({place, arc.count[kInfluence]});
    }
  }

  Arcs& all_;
  const LogEvidence& evidence_;
  const Task task_;
  const LagDistribution& delay_;
  FitState& state_;
  Sums& sums_;
  ReceiverSums* receiver_sums_ = nullptr;
  std::array<Lag, 256> lags_;
  std::array<float, 2> dispersions_;

  NodeId person_ = 0;
  ArcId first_arc_ = 0;
  std::span<const LogEvidence::Slot> slots_;
  int64_t first_time_ = 0;
  int64_t last_time_ = 0;
  // These three are by slot.
  std::vector<float> watched_;  // The share of delays that the log was long enough to show.
  std::vector<Kinds> before_;   // The exposure that all the slots before it give a follower.
  std::vector<Kinds> steps_;    // The change in the sum of the rates of the arcs that are there.
  std::vector<Arc> arcs_;
};

Arcs::Arcs(const Covariates& covariates, const LagBins& bins, double level)
    : covariates_(covariates),
      bins_(bins),
      channels_{Channel(covariates), Channel(covariates)},
      taste_senders_(covariates.senders, level),
      receivers_(HugeVector<Receiver>(covariates.receivers.units())),
      receiver_sums_([people = receivers_.size()] { return HugeVector<ReceiverSums>(people); }) {
  for (Receiver& receiver : receivers_) receiver.factors = {1, 1};
}

void Arcs::Use(const LogEvidence& evidence, const Presence& presence) {
  evidence_ = &evidence;
  for (size_t person = 0; person < receivers_.size(); ++person)
    receivers_[person].presence = presence.people[person];
  tallies_.by_slot[0].resize(evidence.slots.size());
  if (!evidence.graph.history().referred.empty()) tallies_.by_slot[1].resize(evidence.slots.size());
}

void Arcs::StepReceivers(const Sums& sums) {
  std::vector<std::vector<ReceiverSums>*> threads;
  for (const auto& own : receiver_sums_.all()) threads.push_back(own.get());
  for (const int c : {kInfluence, kTaste}) {
    Channel& channel = channels_[c];
    ParallelFor(receivers_.size(), [&](size_t person) {
      std::array<uint64_t, 3> all = {};
      for (std::vector<ReceiverSums>* own : threads) {
        for (size_t i = 0; i < all.size(); ++i) all[i] += std::exchange((*own)[person][c][i], 0);
      }
      channel.receivers.Observe(
          person, {all[0] / kFixedPoint, all[1] / kFixedPoint / receivers_[person].factors[c],
                   all[2] / kFixedPoint});
    });
    channel.receivers.Step();
    ParallelFor(receivers_.size(), [&](size_t person) {
      receivers_[person].factors[c] = channel.receivers[person] / channel.receivers.level();
      receivers_[person].doubts[c] = channel.receivers.Doubt(person);
    });
    std::vector<CountAndExposure> by_stratum = sums.strata[c];
    for (size_t s = 0; s < by_stratum.size(); ++s) by_stratum[s].exposure /= channel.strata[s];
    channel.strata.StepRatios(by_stratum);
    channel.dispersion = sums.spread[c].Step(channel.dispersion, kTypicalDispersion);
  }
}

const Arcs::Tallies& Arcs::Pass(Task task, const LagDistribution& delay, FitState& state,
                                Rates* rates) {
  const Graph& graph = evidence_->graph;
  if (rates != nullptr) {
    *rates = {HugeVector<Rate>(graph.num_arcs()), {}, HugeVector<float>(graph.num_arcs())};
    for (NodeId person = 0; person < graph.num_nodes(); ++person)
      rates->receivers.push_back(receivers().Seen(person).Factor(receivers().dispersion()));
  }
  // The parts have about equally many people, arcs and events together.
  const auto size_before = [&](size_t person) {
    return person + graph.out().offsets[person] + evidence_->person_slots[person];
  };
  const auto first_person = [&](size_t position) {
    return *std::ranges::partition_point(
        std::views::iota(size_t{0}, graph.num_nodes() + 1),
        [&](size_t person) { return size_before(person) < position; });
  };
  std::vector<Sums> parts = ParallelParts(
      size_before(graph.num_nodes()), std::max<size_t>(1 << 12, 8 * covariates_.arcs.size()),
      Sums(covariates_.arcs.size(), bins_.size()), [&](size_t begin, size_t end, Sums& sums) {
        SenderPass pass(*this, task, delay, state, sums);
        for (NodeId person = first_person(begin), last = first_person(end); person < last; ++person)
          pass.Run(person, rates);
      });
  Sums& sums = parts[0];
  for (const Sums& part : std::span(parts).subspan(1)) sums += part;
  tallies_.lags = sums.lags;
  if (rates != nullptr) {
    rates->counts = std::move(sums.counts);
  } else if (task == Task::kSenders) {
    taste_senders_.Step();
  } else if (task == Task::kReceivers) {
    StepReceivers(sums);
  }
  return tallies_;
}

}  // namespace fairseed
