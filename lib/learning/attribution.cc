#include "lib/learning/attribution.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/learning/regression.h"

namespace fairseed {

std::vector<float> SharesOfActivity(const Graph& graph, std::span<const float> present) {
  std::vector<float> shares(graph.num_nodes(), 1);
  for (const NodeId person : graph.log().people) ++shares[person];
  double sum = 0;
  for (NodeId person = 0; person < shares.size(); ++person)
    sum += shares[person] * (present.empty() ? 1 : present[person]);
  for (float& share : shares) share /= sum;
  return shares;
}

class Attributor::Item {
 public:
  Item(const Attributor& all, std::span<const Adopter> adopters, int64_t end)
      : all_(all),
        adopters_(adopters),
        end_(end),
        delays_(all.model_ != nullptr ? &all.model_->delays : nullptr),
        cases_(adopters.size()),
        order_(adopters.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](uint32_t i) { return adopters[i].time; });
    const Adopter& first = adopters[order_[0]];
    for (const Adopter& one : adopters) {
      if (one.has_time()) tick_ = std::gcd(tick_, one.time - first.time);
    }
    if (tick_ == 0) tick_ = first.has_time() ? 2 * (end - first.time) + 1 : 1;
    FindSuspects();
  }

  Attribution Run() && {
    constexpr int kSteps = 20;
    for (int step = 0; step < kSteps; ++step) Step();
    return {FollowCauses(), Tallied(caused_, expected_)};
  }

 private:
  struct Suspect {
    uint32_t place;
    double hazard;  // At a virality of 1.
    bool has_lag;   // If not, the hazard is over all time, and is spread as the adoptions are.
  };
  struct Case {
    double HazardOf(const Suspect& one) const { return one.hazard * (one.has_lag ? 1 : density); }

    std::vector<Suspect> suspects;
    double density = 1;    // Of all adoptions, at the time of this one.
    double hazard = 0;     // Of all the suspects.
    double exposure = 0;   // Their share of the hazard of the other causes.
    double otherwise = 0;  // The chance of one of those.
  };

  bool HasLags(const Adopter& one) const { return delays_ != nullptr && one.has_time(); }
  bool IsOpen(const Adopter& one) const {
    return one.person != Adopter::kNone && one.referrer == Adopter::kNone && !one.is_seed;
  }

  // Of one try with this probability, over the tick around `lag`.
  double Hazard(double probability, double lag) const {
    constexpr double kBeyondQuantiles = 1e-3;
    const double before = delays_->ShareBefore(lag - tick_ / 2.0);
    const double density = (delays_->ShareBefore(lag + tick_ / 2.0) - before) / tick_ +
                           kBeyondQuantiles / (lag + delays_->Quantile(0.5));
    return probability * density / (1 + kBeyondQuantiles - probability * before);
  }

  void FindSuspects() {
    absl::flat_hash_map<NodeId, uint32_t> places;
    for (uint32_t i = 0; i < adopters_.size(); ++i) places[adopters_[i].person] = i;
    const Adjacency& out = all_.graph_.out();
    for (uint32_t i = 0; i < adopters_.size(); ++i) {
      const Adopter& source = adopters_[i];
      if (source.person == Adopter::kNone) continue;
      named_ += source.referrer != Adopter::kNone && !source.is_seed;
      const double watched = HasLags(source) ? delays_->ShareBefore(end_ - source.time) : 1;
      for (ArcId arc = out.offsets[source.person]; arc < out.offsets[source.person + 1]; ++arc) {
        const double probability = all_.probabilities_.Of(all_.graph_, arc);
        const auto found = places.find(out.neighbors[arc]);
        const Adopter* target = found == places.end() ? nullptr : &adopters_[found->second];
        if (target != nullptr &&
            (target->is_seed || (source.has_time() && target->time < source.time)))
          continue;
        expected_ += watched * probability;
        if (target == nullptr || !IsOpen(*target)) continue;
        const bool has_lag = HasLags(source) && HasLags(*target);
        cases_[found->second].suspects.emplace_back(
            i,
            has_lag ? Hazard(probability, target->time - source.time)
                    : probability / (1 - probability / 2),
            has_lag);
      }
    }
    // Shared taste falls on the followers of those who have adopted.
    const LearnedModel* model = all_.model_;
    const double taste = model == nullptr ? 0 : model->by_taste / (1 + 1e-9 - model->influenced);
    double followers = 1;
    const auto add_followers = [&](const Adopter& one) {
      if (one.person != Adopter::kNone) followers += out.degree(one.person);
    };
    for (const Adopter& one : adopters_) {
      if (!one.has_time()) add_followers(one);
    }
    for (const uint32_t i : order_) {
      if (Case& own = cases_[i]; IsOpen(adopters_[i])) {
        open_.push_back(i);
        timed_ += HasLags(adopters_[i]);
        own.exposure = std::lerp<double>(all_.activities_[adopters_[i].person],
                                         own.suspects.size() / followers, std::min(taste, 0.9));
        own.otherwise = own.suspects.empty() ? 1 : 0.5;
      }
      if (adopters_[i].has_time()) add_followers(adopters_[i]);
    }
  }

  void Step() {
    std::vector<double> before = {0};  // The adoptions by other causes.
    for (const uint32_t i : open_) before.push_back(before.back() + cases_[i].otherwise);
    double unnamed = 0;
    for (size_t i = 0; i < open_.size(); ++i) {
      Case& own = cases_[open_[i]];
      // Rates are taken among the adoptions around this one, or without its time, among all.
      const size_t among = i < timed_ ? timed_ : open_.size();
      const size_t around = i < timed_ ? 3 + std::sqrt(among) : among;
      const size_t first = std::max(i, around) - around;
      const size_t last = std::min(i + around, among - 1);
      const double time =
          i < timed_ ? adopters_[open_[last]].time - adopters_[open_[first]].time + tick_ : 1;
      const double others = 0.5 + before[last + 1] - before[first] - own.otherwise;
      const double hazard = own.exposure * others / time * open_.size() / among;
      own.density = (last + 1 - first) / time / among;
      own.hazard = 0;
      for (const Suspect& suspect : own.suspects) own.hazard += own.HazardOf(suspect);
      own.otherwise = hazard / (hazard + scale_ * own.hazard);
      unnamed += 1 - own.otherwise;
    }
    caused_ = named_ + unnamed;
    scale_ =
        Tallied(caused_, expected_).Factor(kTypicalDispersion) * (unnamed + 0.5) / (caused_ + 0.5);
  }

  // With times, one sweep does nearly all.
  std::vector<double> FollowCauses() const {
    constexpr int kMostSweeps = 1000;
    std::vector<double> chances(adopters_.size());
    for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
      double rise = 0;
      for (const uint32_t i : order_) {
        const Adopter& one = adopters_[i];
        const Case& own = cases_[i];
        double chance = one.is_seed                      ? 1
                        : one.referrer != Adopter::kNone ? chances[one.referrer]
                                                         : 0;
        for (const Suspect& suspect : own.suspects) {
          chance += (1 - own.otherwise) * own.HazardOf(suspect) / (own.hazard + 1e-300) *
                    chances[suspect.place];
        }
        rise += chance - std::exchange(chances[i], chance);
      }
      if (rise < 1e-5 * chances.size()) break;
    }
    return chances;
  }

  const Attributor& all_;
  std::span<const Adopter> adopters_;
  const int64_t end_;
  const Delays* const delays_;  // May be null.
  int64_t tick_ = 0;            // The step of the times.
  std::vector<Case> cases_;     // By adopter.
  std::vector<uint32_t> order_;
  std::vector<uint32_t> open_;  // In that order, those whose cause is to be found.
  size_t timed_ = 0;            // So many of those, the first, have lags.
  double named_ = 0;
  double caused_ = 0;
  double expected_ = 0;
  double scale_ = 1;  // The virality, times the share of word of mouth that names no referrer.
};

Attributor::Attributor(const Graph& graph, const Probabilities& probabilities,
                       const LearnedModel* model)
    : graph_(graph),
      probabilities_(probabilities),
      model_(model),
      activities_(
          SharesOfActivity(graph, model != nullptr ? model->present : std::span<const float>())) {}

Attribution Attributor::Attribute(std::span<const Adopter> adopters, int64_t end) const {
  return Item(*this, adopters, end).Run();
}

}  // namespace fairseed
