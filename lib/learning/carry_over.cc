#include "lib/learning/carry_over.h"

#include <algorithm>
#include <array>
#include <utility>

namespace fairseed {
namespace {

template <typename T>
std::vector<T> Moved(const std::vector<T>& by_person, std::span<const NodeId> places, size_t people,
                     const T& usual) {
  std::vector<T> moved(by_person.empty() ? 0 : people, usual);
  for (size_t i = 0; i < by_person.size(); ++i) moved[places[i]] = by_person[i];
  return moved;
}

Pulls Moved(const Pulls& pulls, std::span<const NodeId> places, size_t people) {
  double prior = 0;
  for (const Pulls::Person& person : pulls.people) prior += 1.0 * person.prior / places.size();
  const PullDispersions& dispersions = pulls.dispersions;
  const Pulls::Person usual{.prior = static_cast<float>(prior),
                            .now = Believed(1, dispersions.LastingDoubt({}) + dispersions.passing)};
  Pulls moved{dispersions, pulls.level, pulls.category_levels,
              Moved(pulls.people, places, people, usual), pulls.in_categories};
  for (Pulls::InCategory& cell : moved.in_categories) cell.person = places[cell.person];
  return moved;
}

struct MeanRate {
  double sum = 0;
  size_t arcs = 0;
};

// Copies what is known of the arcs from one person, and gives the new ones a rate.
class ArcMover {
 public:
  ArcMover(const LearnedModel& model, const Graph& before, const Graph& after,
           std::span<const NodeId> places, LearnedModel& moved)
      : model_(model), before_(before), after_(after), places_(places), moved_(moved) {
    MeanRate all;
    for (ArcId arc = 0; arc < before.num_arcs(); ++arc) {
      if (!before.history().IsReferred(arc)) all = {all.sum + model.rates[arc], all.arcs + 1};
    }
    usual_ = all.sum / std::max<size_t>(all.arcs, 1);
  }

  // The arcs [old, end) of `before` were theirs.
  void Move(NodeId person, ArcId old, ArcId end) {
    const Adjacency& out = after_.out();
    std::array<MeanRate, 2> known;  // Of the edge table's arcs, and of the others.
    added_.clear();
    for (ArcId arc = out.offsets[person]; arc < out.offsets[person + 1]; ++arc) {
      while (old < end && places_[before_.out().neighbors[old]] < out.neighbors[arc]) ++old;
      const bool referred = after_.history().IsReferred(arc);
      if (old == end || places_[before_.out().neighbors[old]] != out.neighbors[arc] ||
          before_.history().IsReferred(old) != referred) {
        added_.push_back(arc);
        continue;
      }
      known[referred].sum += moved_.rates[arc] = model_.rates[old];
      ++known[referred].arcs;
      while (counted_ != model_.arc_counts.end() && counted_->arc < old) ++counted_;
      if (counted_ != model_.arc_counts.end() && counted_->arc == old)
        moved_.arc_counts.push_back({arc, counted_->count});
    }
    size_t shares = 0;
    for (const ArcId arc : added_) {
      const bool referred = after_.history().IsReferred(arc);
      const auto [sum, arcs] = known[referred];
      moved_.rates[arc] = arcs > 0 ? sum / arcs : referred ? 1 : usual_;
      shares += referred;
    }
    // The rates of the other arcs are shares of one pull.
    const size_t had = known[1].arcs;
    for (ArcId arc = out.offsets[person]; shares > 0 && arc < out.offsets[person + 1]; ++arc) {
      if (after_.history().IsReferred(arc))
        moved_.rates[arc] = 1.0 * moved_.rates[arc] * std::max<size_t>(had, 1) / (had + shares);
    }
  }

 private:
  const LearnedModel& model_;
  const Graph& before_;
  const Graph& after_;
  std::span<const NodeId> places_;
  LearnedModel& moved_;
  double usual_ = 0;
  std::vector<LearnedModel::ArcCount>::const_iterator counted_ = model_.arc_counts.begin();
  std::vector<ArcId> added_;
};

}  // namespace

LearnedModel CarryOver(const LearnedModel& model, const Graph& before, const Graph& after,
                       std::span<const NodeId> places) {
  const size_t people = after.num_nodes();
  LearnedModel moved = model;
  moved.receivers = Moved(model.receivers, places, people, {});
  for (const auto pulls :
       {&LearnedModel::senders, &LearnedModel::referrers, &LearnedModel::newcomers})
    moved.*pulls = Moved(model.*pulls, places, people);
  moved.present = Moved(model.present, places, people, 1.0F);
  moved.as_seeds = Moved(model.as_seeds, places, people, 1.0F);
  moved.rates.resize(after.num_arcs());
  moved.arc_counts.clear();
  ArcMover mover(model, before, after, places, moved);
  const std::vector<ArcId>& offsets = before.out().offsets;
  for (NodeId person = 0, was = 0; person < people; ++person) {
    const NodeId first = was;
    was += was < places.size() && places[was] == person;
    mover.Move(person, offsets[first], offsets[was]);
  }
  return moved;
}

}  // namespace fairseed
