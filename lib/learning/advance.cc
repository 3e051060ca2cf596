#include "lib/learning/advance.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/container/btree_map.h"
#include "lib/base/portable_math.h"
#include "lib/graph/overlay.h"
#include "lib/learning/attribution.h"
#include "lib/learning/carry_over.h"
#include "lib/learning/history.h"

namespace fairseed {
namespace {

constexpr uint32_t kNewEvent = UINT32_MAX;

// For each event of `after`, the same person's of the same item in `before`, or kNewEvent.
std::vector<uint32_t> MatchEvents(const EventLog& before, const EventLog& after,
                                  std::span<const NodeId> places, size_t people) {
  std::vector<uint32_t> matches(after.size(), kNewEvent);
  std::vector<uint32_t> latest(people, kNewEvent);
  for (size_t item = 0, was = 0; item < after.num_items() && was < before.items.size(); ++item) {
    if (before.items[was] != after.items[item]) continue;
    const uint32_t first = before.offsets[was];
    for (uint32_t i = first; i < before.offsets[was + 1]; ++i) latest[places[before.people[i]]] = i;
    for (uint32_t i = after.offsets[item]; i < after.offsets[item + 1]; ++i) {
      if (latest[after.people[i]] >= first) matches[i] = latest[after.people[i]];
    }
    ++was;
  }
  return matches;
}

// Both lists ascend by `key`.
template <typename T, typename Key, typename Sum>
void AddSparse(const std::vector<T>& more, std::vector<T>& sums, Key key, Sum add) {
  std::vector<T> all;
  std::ranges::merge(sums, more, std::back_inserter(all), {}, key, key);
  sums.clear();
  for (const T& one : all) {
    if (!sums.empty() && key(sums.back()) == key(one)) {
      add(sums.back(), one);
    } else {
      sums.push_back(one);
    }
  }
}

// What each person's adoptions of each category brought about, and were expected to by the model.
class PullSums {
 public:
  void Add(NodeId person, int32_t category, double count, double expected) {
    seen_[{person, category}].Add(Tallied(count, expected));
  }

  // The level is left alone, so only differences between people count.
  void AddTo(Pulls& pulls, double elapsed) const {
    Tallied all{1, 1};
    for (const auto& [key, seen] : seen_) all.Add(seen);
    const PullDispersions& dispersions = pulls.dispersions;
    const auto lasting = [&](const Pulls::Person& own) {
      return Believed(dispersions.LastingFactor(own.all), dispersions.LastingDoubt(own.all));
    };
    std::vector<Pulls::InCategory> cells;
    for (const auto& [key, seen] : seen_) {
      const double mean = pulls.people[key.first].now.mean;
      cells.push_back({key.first, key.second, seen.Expecting(all.count / all.expected / mean)});
    }
    const double kept = dispersions.Kept(elapsed);
    for (Pulls::Person& own : pulls.people) {
      if (dispersions.passing > 0) own.now.Wait(kept, lasting(own), dispersions.passing);
    }
    for (const auto& [person, category, seen] : cells) {
      Pulls::Person& own = pulls.people[person];
      own.all.Add(seen);
      own.now.See(seen);
      if (dispersions.passing == 0) own.now = lasting(own);
    }
    std::erase_if(cells, [](const auto& cell) { return cell.category == EventLog::kNoCategory; });
    AddSparse(
        cells, pulls.in_categories,
        [](const Pulls::InCategory& cell) { return std::pair(cell.person, cell.category); },
        [](Pulls::InCategory& sum, const Pulls::InCategory& more) { sum.all.Add(more.all); });
  }

 private:
  absl::btree_map<std::pair<NodeId, int32_t>, Tallied> seen_;
};

class Advancer {
 public:
  Advancer(const LearnedModel& model, const Graph& before, const Graph& after,
           std::span<const NodeId> places)
      : before_(before),
        graph_(after),
        model_(CarryOver(model, before, after, places)),
        probabilities_(model_.ArcProbabilities(after, EventLog::kNoCategory)),
        matches_(MatchEvents(before.log(), log_, places, after.num_nodes())),
        activities_(SharesOfActivity(after, model_.present)),
        event_of_(after.num_nodes(), kNewEvent) {
    const double named =
        log_.referrers.size() - std::ranges::count(log_.referrers, EventLog::kNoOne);
    unnamed_ = std::max(1 - named / (model_.influenced * log_.size() + 1), 0.0);
  }

  LearnedModel Run() && {
    if (!model_.newcomers.empty()) CountNewcomers();
    for (size_t item = 0; item < log_.num_items(); ++item) ReadItem(item);
    for (NodeId person = 0; person < received_.size(); ++person)
      model_.receivers[person].Add(received_[person]);
    std::vector<LearnedModel::ArcCount> counts;
    for (const auto& [arc, count] : arc_counts_) counts.push_back({arc, count});
    AddSparse(
        counts, model_.arc_counts, [](const auto& counted) { return counted.arc; },
        [](auto& sum, const auto& more) { sum.count += more.count; });
    sums_[0].AddTo(model_.senders, end_ - old_end_);
    if (!model_.referrers.empty()) sums_[1].AddTo(model_.referrers, end_ - old_end_);
    if (!model_.present.empty()) FollowPresence();
    return std::move(model_);
  }

 private:
  // A neighbor who may have caused a new adoption.
  struct Suspect {
    uint32_t source;  // Their event.
    ArcId arc;
    double hazard;  // At a virality of 1.
  };
  struct Adoption {
    NodeId person;
    double other_hazard;  // 0 if the cause is named.
    std::vector<Suspect> suspects;
  };

  // The share of the event's delays that has been seen only now.
  double NewlyWatched(uint32_t event) const {
    const Delays& delays = model_.delays;
    const int64_t time = log_.times[event];
    return delays.ShareBefore(end_ - time) -
           (matches_[event] == kNewEvent ? 0 : delays.ShareBefore(old_end_ - time));
  }

  double ArcDoubt(ArcId arc) const {
    const auto& counts = model_.arc_counts;
    const auto found = std::ranges::lower_bound(counts, arc, {}, &LearnedModel::ArcCount::arc);
    const bool counted = found != counts.end() && found->arc == arc;
    return Tallied(counted ? found->count : 0).Doubt(model_.arc_dispersion);
  }

  // What a count on one of the sender's arcs says about them, as the arc's own factor takes the
  // rest. A fit knows this for each arc. Here it is their mean.
  double WeightOf(NodeId sender) const {
    constexpr double kLeast = 0.1;
    const double by_arc =
        model_.senders.people[sender].all.count / std::max<double>(graph_.out().degree(sender), 1);
    return std::max(1 - model_.arc_dispersion * by_arc, kLeast);
  }

  void CountNewcomers() {
    const AllArcs old_arcs(before_);
    const AllArcs arcs(graph_);
    const std::vector<uint32_t> had = Referrals(old_arcs, before_.log()).brought_in;
    Referrals referrals(arcs, log_);
    PullSums sums;
    for (size_t item = 0; item < log_.num_items(); ++item) {
      for (uint32_t i = log_.offsets[item]; i < log_.offsets[item + 1]; ++i) {
        const double more = 1.0 * referrals.brought_in[i] -
                            (matches_[i] == kNewEvent || had.empty() ? 0 : had[matches_[i]]);
        const double mean = model_.newcomers.Of(log_.people[i], EventLog::kNoCategory).mean;
        if (const double watched = NewlyWatched(i); watched > 0 || more > 0)
          sums.Add(log_.people[i], log_.category(item), std::max(more, 0.0), mean * watched);
      }
    }
    sums.AddTo(model_.newcomers, end_ - old_end_);
    is_newcomer_ = std::move(referrals.is_newcomer);
  }

  // The item's adoptions by the microsecond around this one.
  double PaceAt(uint32_t event, uint32_t first, uint32_t last) const {
    constexpr uint32_t kAround = 3;
    const uint32_t from = std::max(event, first + kAround) - kAround;
    const uint32_t to = std::min(event + kAround, last);
    return (to - from) / (log_.times[to] - log_.times[from] + model_.delays.quantiles[0]);
  }

  // `followers` are those of all who adopted before.
  Adoption Examine(uint32_t event, uint32_t first, double pace, double followers) const {
    const NodeId person = log_.people[event];
    const NodeId referrer = log_.referrer(event);
    Adoption adoption{person, 0};
    for (const NodeId source : graph_.in()[person]) {
      const uint32_t cause = event_of_[source];
      const bool named = source == referrer;
      if (!named && (referrer != EventLog::kNoOne || cause < first || cause >= event)) continue;
      const ArcId arc = graph_.out().Find(source, person);
      const double lag = log_.times[event] - log_.times[cause];
      adoption.suspects.push_back(
          {cause, arc, named ? 1 : unnamed_ * probabilities_[arc] * model_.delays.Density(lag)});
    }
    if (referrer == EventLog::kNoOne) {
      const double unprompted = std::max(1 - model_.influenced - model_.by_taste, 1e-3);
      adoption.other_hazard = pace * (unprompted * activities_[person] +
                                      model_.by_taste * adoption.suspects.size() / followers);
    }
    return adoption;
  }

  // Calls visit(suspect, the probability that they were the cause).
  template <typename Visit>
  static void ForEachCause(const Adoption& adoption, double virality, const Visit& visit) {
    double all = adoption.other_hazard + 1e-300;
    for (const Suspect& suspect : adoption.suspects) all += virality * suspect.hazard;
    for (const Suspect& suspect : adoption.suspects)
      visit(suspect, virality * suspect.hazard / all);
  }

  // Calls visit(event, arc, the adoptions expected over it) for each new exposure.
  template <typename Visit>
  void ForEachExposure(uint32_t first, uint32_t last, const Visit& visit) const {
    const Adjacency& out = graph_.out();
    for (uint32_t event = first; event <= last; ++event) {
      const double watched = NewlyWatched(event);
      const NodeId person = log_.people[event];
      for (ArcId arc = out.offsets[person]; watched > 0 && arc < out.offsets[person + 1]; ++arc) {
        const uint32_t theirs = event_of_[out.neighbors[arc]];
        if (theirs < first || theirs > last || (theirs > event && matches_[theirs] == kNewEvent))
          visit(event, arc, watched * probabilities_[arc]);
      }
    }
  }

  void ReadItem(size_t item) {
    const uint32_t first = log_.offsets[item];
    const uint32_t last = log_.offsets[item + 1] - 1;
    for (uint32_t event = first; event <= last; ++event) event_of_[log_.people[event]] = event;
    std::vector<Adoption> adoptions;
    double followers = 1;
    for (uint32_t event = first; event <= last; ++event) {
      if (matches_[event] == kNewEvent && (is_newcomer_.empty() || !is_newcomer_[event]))
        adoptions.push_back(Examine(event, first, PaceAt(event, first, last), followers));
      followers += graph_.out().degree(log_.people[event]);
    }

    std::vector<std::array<Tallied, 2>> by_event(last + 1 - first);
    const auto sums_of = [&](uint32_t event, ArcId arc) -> Tallied& {
      return by_event[event - first][graph_.history().IsReferred(arc)];
    };
    double expected = 0;
    ForEachExposure(first, last, [&](uint32_t event, ArcId arc, double one) {
      sums_of(event, arc).expected += one;
      expected += one;
    });
    constexpr int kSteps = 4;  // Of expectation-maximization.
    double virality = 1;
    for (int step = 0; step < kSteps; ++step) {
      double caused = 0;
      for (const Adoption& adoption : adoptions)
        ForEachCause(adoption, virality, [&](const Suspect&, double share) { caused += share; });
      virality = Tallied(caused, expected).Factor(model_.virality_dispersion);
    }

    for (const Adoption& adoption : adoptions) {
      ForEachCause(adoption, virality, [&](const Suspect& suspect, float share) {
        sums_of(suspect.source, suspect.arc).count += share;
        arc_counts_[suspect.arc] += share;
        if (!graph_.history().IsReferred(suspect.arc)) received_[adoption.person].count += share;
      });
    }
    ForEachExposure(first, last, [&](uint32_t, ArcId arc, double one) {
      const NodeId person = graph_.out().neighbors[arc];
      model_.rates[arc] = model_.rates[arc] / (1 + virality * one * ArcDoubt(arc));
      if (graph_.history().IsReferred(arc)) return;
      received_[person].expected +=
          virality * one / model_.receivers[person].Factor(model_.receiver_dispersion);
    });
    for (uint32_t event = first; event <= last; ++event) {
      for (const int kind : {0, 1}) {
        const auto [count, exposure] = by_event[event - first][kind];
        if (count + exposure == 0) continue;
        const NodeId sender = log_.people[event];
        const double weight = kind == 0 ? WeightOf(sender) : 1;
        sums_[kind].Add(sender, log_.category(item), weight * count, weight * virality * exposure);
      }
    }
  }

  // By Bayes' rule, on the adoptions that were due and did not come.
  void FollowPresence() {
    std::vector<int64_t> times = log_.times;
    const auto recent = times.end() - 1 - std::ssize(times) / 10;
    std::ranges::nth_element(times, recent);
    const double pace = (times.end() - recent) / (end_ - *recent + 1.0);
    const auto after_silence = [&](NodeId person, double present, double time) {
      const double stays = present * PortableExp(-std::min(model_.leaving * time, 60.0));
      const double silent = stays * PortableExp(-std::min(activities_[person] * pace * time, 60.0));
      return static_cast<float>(std::max(silent / (silent + 1 - stays), 1e-9));
    };
    for (NodeId person = 0; person < graph_.num_nodes(); ++person) {
      for (float* chance : {&model_.present[person], &model_.as_seeds[person]})
        *chance = after_silence(person, *chance, end_ - old_end_);
    }
    for (uint32_t event = 0; event < log_.size(); ++event) {
      if (matches_[event] != kNewEvent) continue;
      const NodeId person = log_.people[event];
      const float seen = after_silence(person, 1, end_ - log_.times[event]);
      for (float* chance : {&model_.present[person], &model_.as_seeds[person]})
        *chance = std::max(*chance, seen);
    }
  }

  const Graph& before_;
  const Graph& graph_;
  const EventLog& log_ = graph_.log();
  const int64_t end_ = std::ranges::max(log_.times);
  const int64_t old_end_ = std::min(std::ranges::max(before_.log().times), end_);
  LearnedModel model_;
  const std::vector<float> probabilities_;  // Before the new events.
  const std::vector<uint32_t> matches_;     // As from MatchEvents.
  std::vector<float> activities_;           // By person.
  std::vector<uint32_t> event_of_;          // By person, in the latest item that has them.
  std::vector<bool> is_newcomer_;           // By event, or empty.
  double unnamed_ = 1;                      // The share of word of mouth that names no referrer.
  std::array<PullSums, 2> sums_;            // For the edge table's arcs, and for the others.
  std::vector<Tallied> received_ = std::vector<Tallied>(graph_.num_nodes());
  absl::btree_map<ArcId, float> arc_counts_;
};

}  // namespace

std::optional<LearnedModel> Advance(const LearnedModel& model, const Graph& before,
                                    const Graph& after) {
  const std::optional<std::vector<NodeId>> places = PlacesAmong(before.ids(), after.ids());
  const auto kinds = [](const Graph& graph) {
    return std::array{graph.history().referred.empty(), graph.log().referrers.empty(),
                      graph.log().outsiders.empty()};
  };
  if (!places || before.log().items.empty() || kinds(before) != kinds(after) ||
      before.log().categories != after.log().categories)
    return std::nullopt;
  return Advancer(model, before, after, *places).Run();
}

}  // namespace fairseed
