#include "lib/learning/items.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"

namespace fairseed {
namespace {

constexpr double kTypicalBurstiness = 0.1;
constexpr double kProfileShape = 0.3;  // Of each bin's prior, in adoptions.
constexpr double kMicrosecondsPerDay = 86400e6;

// Longer spells miss short rushes, and shorter ones have noisy factors.
size_t SpellLength(size_t events) { return std::max(6.0, std::sqrt(events)); }

bool IsOpen(Cause cause) { return cause == Cause::kOpen || cause == Cause::kUnnamed; }

}  // namespace

struct Items::Sums {
  explicit Sums(size_t bins) : counts(bins), partial(bins), steps(bins + 1) {}

  // From this position on, the hazard of all people together is `change` higher.
  void Step(double position, double change) {
    const auto bin = static_cast<size_t>(position);
    partial[bin] += change * (bin + 1 - position);
    steps[bin + 1] += change;
  }

  // By bin of age. A bin's exposure is its `partial`, plus the `steps` up to it.
  std::vector<double> counts;
  std::vector<double> partial;
  std::vector<double> steps;
  DispersionSums bursts;
  Summary summary;
};

class Items::ItemPass {
 public:
  ItemPass(Items& items, const Odds& odds, Sums& sums)
      : items_(items), evidence_(items.evidence_), odds_(odds), sums_(sums) {}

  void Run(size_t item) {
    item_ = item;
    first_ = evidence_.log.offsets[item];
    events_ = evidence_.log.offsets[item + 1] - first_;
    Measure();
    FitSpells();
    GiveCauses();
  }

 private:
  // The time up to an event, from the one before. An item's last is up to the end of the log.
  struct Stretch {
    double mass;                    // Of the profile.
    double at_risk;                 // The activity of those who have not adopted.
    double taste;                   // Their rates of shared taste.
    double factor;                  // Its spell's.
    Activity activity;              // Of the event's person.
    double without;                 // The same, without this event.
    std::array<double, 2> hazards;  // By channel, of the event's person from all their pairs.
  };

  Adoption& At(size_t i) const { return items_.state_.adoptions[first_ + i]; }
  double Age(size_t i) const { return i < events_ ? items_.ages_[first_ + i] : At(0).watched; }
  // The probability that the item's attention caused the event.
  double Own(size_t i) const {
    return i < events_ ? At(i).causes[kTaste] + At(i).causes[kUnprompted] : 0;
  }
  double Clustering() const { return items_.clustering_[item_] / items_.clustering_.level(); }

  void Measure() {
    const FitState& state = items_.state_;
    stretches_.assign(events_ + 1, {});
    const std::vector<NodeId>& people = evidence_.log.people;
    for (size_t i = 0; i < events_; ++i) {
      __builtin_prefetch(&items_.activities_[people[std::min(first_ + i + 32, people.size() - 1)]]);
      stretches_[i].activity = items_.activities_[people[first_ + i]];
      for (uint64_t pair = evidence_.pair_offsets[first_ + i];
           pair < evidence_.pair_offsets[first_ + i + 1]; ++pair) {
        std::array<double, 2>& sums = stretches_[evidence_.pairs[pair].target - first_].hazards;
        sums[kInfluence] += state.InfluenceHazard(At(i), pair);
        sums[kTaste] += state.hazards[pair][kTaste];
      }
    }
    double before = 0;
    double at_risk = items_.at_risk_[evidence_.periods->Of(evidence_.log.times[first_])];
    double taste = 0;
    for (size_t i = 0; i <= events_; ++i) {
      Stretch& stretch = stretches_[i];
      const double mass = items_.profile_.Before(Age(i));
      stretch.mass = mass - std::exchange(before, mass);
      stretch.taste = taste = std::max(taste, stretch.hazards[kTaste]);
      if (i < events_) {
        const double activity = stretch.activity.rate;
        stretch.at_risk = std::max(at_risk, activity);
        at_risk -= activity;
        taste += At(i).taste - stretch.hazards[kTaste];
      } else {
        stretch.at_risk = std::max(at_risk, 0.0);
      }
    }
  }

  // A rush gets spells of its own. At a steady rate, one gap in 200 is five times the next three.
  bool IsBreak(size_t i) const {
    const auto three_from = [&](size_t j) {
      return stretches_[j].mass + stretches_[j + 1].mass + stretches_[j + 2].mass;
    };
    return (i > 1 && i + 3 <= events_ && stretches_[i - 1].mass > 5 * three_from(i)) ||
           (i > 3 && i < events_ && stretches_[i].mass > 5 * three_from(i - 3));
  }

  void FitSpells() {
    const double popularity = items_.popularity_[item_];
    const double clustering = Clustering();
    const size_t length = SpellLength(events_);
    CountAndExposure unprompted;
    CountAndExposure by_taste;
    for (size_t begin = 0, end = 0; begin <= events_; begin = end) {
      end = begin + 1;
      while (end <= events_ && ((end < begin + length && !IsBreak(end)) ||
                                (end < events_ && Age(end) == Age(end - 1))))
        ++end;
      double mass = 1e-12;
      CountAndExposure seen;
      for (size_t i = begin; i < end; ++i) {
        const Stretch& stretch = stretches_[i];
        mass += stretch.mass;
        seen.exposure += stretch.mass * (popularity * stretch.at_risk + clustering * stretch.taste);
        seen.AddEvent(Own(i));
      }
      sums_.bursts.Add(seen.count, seen.squares, seen.exposure, items_.burstiness_ / mass);
      const double shape = mass / items_.burstiness_;
      for (size_t i = begin; i < end; ++i) {
        Stretch& stretch = stretches_[i];
        stretch.factor = (shape + seen.count) / (shape + seen.exposure);
        stretch.without = (shape + std::max(seen.count - Own(i), 0.0)) / (shape + seen.exposure);
        unprompted.exposure += stretch.factor * stretch.mass * stretch.at_risk;
        by_taste.exposure += stretch.factor * stretch.mass * stretch.taste;
        if (i == events_) break;
        unprompted.AddEvent(At(i).causes[kUnprompted]);
        by_taste.AddEvent(At(i).causes[kTaste]);
      }
    }
    items_.popularity_.Observe(item_, unprompted);
    if (items_.has_causes_) items_.clustering_.Observe(item_, by_taste);
  }

  void GiveCauses() {
    const double popularity = items_.popularity_[item_];
    const double clustering = Clustering();
    const double doubts[] = {items_.clustering_.Doubt(item_), items_.popularity_.Doubt(item_)};
    double left = 0;
    for (const Stretch& stretch : stretches_) left += clustering * stretch.factor * stretch.mass;
    double spent = 0;
    double hazard = 0;
    for (size_t i = 0; i <= events_; ++i) {
      const Stretch& stretch = stretches_[i];
      const double now =
          stretch.factor * (popularity * stretch.at_risk + clustering * stretch.taste);
      sums_.Step(i == 0 ? 0 : Age(i - 1), now - std::exchange(hazard, now));
      if (i == events_) break;
      const auto bin = static_cast<size_t>(Age(i));
      sums_.counts[bin] += Own(i);
      Adoption& own = At(i);
      own.spent = spent += clustering * stretch.factor * stretch.mass;
      own.remaining = std::max(left - spent, 0.0);
      const Cause cause = evidence_.causes[first_ + i];
      if (!IsOpen(cause)) continue;

      const double attention =
          stretch.without * items_.profile_.masses()[bin] / items_.bins_.width(bin);
      const auto others = [&](int c, double doubt) {
        return std::max(1 - own.causes[c] * doubt, 1e-3);
      };
      const std::array<double, 2> scales = {
          odds_.influence * (cause == Cause::kUnnamed ? odds_.unnamed_influence : 1),
          odds_.taste * attention * clustering * others(kTaste, doubts[0])};
      const std::array<double, 3> hazards = {
          scales[kInfluence] * stretch.hazards[kInfluence],
          scales[kTaste] * stretch.hazards[kTaste],
          attention * popularity * others(kUnprompted, doubts[1]) * stretch.activity.rate *
                  others(kUnprompted, stretch.activity.doubt) +
              1e-36};
      const double all = hazards[0] + hazards[1] + hazards[2];
      for (const int c : {kInfluence, kTaste}) own.scales[c] = scales[c] / all;
      for (size_t c = 0; c < hazards.size(); ++c) own.causes[c] = hazards[c] / all;
      Note(own, cause, all, first_ + i);
    }
    sums_.Step(Age(events_), -hazard);
  }

  void Note(const Adoption& own, Cause cause, double hazard, size_t event) const {
    Summary& summary = sums_.summary;
    for (size_t c = 0; c < own.causes.size(); ++c) {
      summary.caused[c] += own.causes[c];
      for (size_t d = 0; d < own.causes.size(); ++d)
        summary.information[c][d] += own.causes[c] * own.causes[d];
    }
    if (cause == Cause::kUnnamed) summary.unnamed_influence += own.causes[kInfluence];
    constexpr uint32_t kEvery = 8;  // The likelihood is only shown, and a logarithm is slow.
    if (event % kEvery == 0)
      summary.log_likelihood += kEvery * PortableLog(hazard * kMicrosecondsPerDay);
  }

  Items& items_;
  const LogEvidence& evidence_;
  const Odds& odds_;
  Sums& sums_;
  size_t item_ = 0;
  uint32_t first_ = 0;
  size_t events_ = 0;
  std::vector<Stretch> stretches_;
};

Items::Items(const LagBins& bins, const LogEvidence& evidence, const Presence& presence,
             const Strata& people, double virality_dispersion, FitState& state)
    : bins_(bins),
      evidence_(evidence),
      presence_(presence),
      state_(state),
      ages_(evidence.log.size()),
      one_stratum_(evidence.log.num_items()),
      popularity_(one_stratum_, 1.0 * ages_.size() / one_stratum_.units() / people.units()),
      virality_(one_stratum_, 1, virality_dispersion),
      clustering_(one_stratum_, 1),
      activity_(people, 1),
      activities_(HugeVector<Activity>(people.units())),
      at_risk_(evidence.periods->size(), people.units()),
      profile_({1}),
      burstiness_(kTypicalBurstiness) {
  const EventLog& log = evidence.log;
  std::ranges::fill(activities_, Activity{1, static_cast<float>(activity_.dispersion())});
  state = {};
  state = {HugeVector<Adoption>(log.size()),
           HugeVector<std::array<float, 2>>(evidence.pairs.size())};
  const double rest_of_tick = 0.999 * bins.edge(1);
  ParallelFor(log.num_items(), [&](size_t item) {
    const uint32_t first = log.offsets[item];
    for (uint32_t event = first; event < log.offsets[item + 1]; ++event) {
      ages_[event] = bins.Position(log.times[event] - log.times[first] + rest_of_tick);
      Adoption& own = state.adoptions[event];
      own.watched = bins.Position(evidence.periods->end() - log.times[event] + rest_of_tick);
      const Cause cause = evidence.causes[event];
      own.causes[kUnprompted] = IsOpen(cause);
      own.causes[kInfluence] = cause == Cause::kNamed || cause == Cause::kNewcomer;
    }
  });
  std::vector<double> counts(bins.size(), kProfileShape);
  for (size_t event = 0; event < log.size(); ++event)
    counts[static_cast<size_t>(ages_[event])] += IsOpen(evidence.causes[event]);
  profile_ = LagDistribution(std::move(counts));
  // Until a pass has fitted it, attention follows the profile.
  for (size_t event = 0; event < log.size(); ++event) {
    Adoption& own = state.adoptions[event];
    own.remaining = 1 - (own.spent = profile_.Before(ages_[event]));
  }
}

void Items::StepVirality(const std::array<std::vector<Tallied>, 2>& by_slot) {
  const EventLog& log = evidence_.log;
  std::vector<Tallied> by_event = HugeVector<Tallied>(log.size());
  ParallelFor(log.size(), [&](size_t slot) {
    const uint32_t event = evidence_.slots[slot].event;
    const uint32_t soon = evidence_.SlotAfter(evidence_.slots[slot], 32).event;
    __builtin_prefetch(&state_.adoptions[soon]);
    __builtin_prefetch(&by_event[soon], 1);
    for (size_t kind = 0; kind < by_slot.size() && !by_slot[kind].empty(); ++kind)
      by_event[event].Add(by_slot[kind][slot].Expecting(state_.adoptions[event].pulls[kind]));
  });
  // What follows a burst may be anything from all that is usual, after a mailing, to nothing, after
  // an import. So it has a factor of its own, and tells nothing of the item.
  std::vector<Tallied> in_bursts(log.num_items());
  ParallelFor(log.num_items(), [&](size_t item) {
    CountAndExposure seen;
    for (uint32_t event = log.offsets[item]; event < log.offsets[item + 1]; ++event) {
      if (evidence_.causes[event] == Cause::kBurst) {
        in_bursts[item].Add(by_event[event]);
        continue;
      }
      seen.exposure += by_event[event].expected;
      // The weight of an arc shrinks a count and its variance alike.
      seen.count += by_event[event].count;
      seen.squares +=
          state_.adoptions[event].causes[kInfluence] * state_.adoptions[event].causes[kInfluence];
    }
    double whole = 1e-9;
    for (uint32_t event = log.offsets[item]; event < log.offsets[item + 1]; ++event)
      whole += state_.adoptions[event].causes[kInfluence];
    seen.squares *= seen.count / whole;
    virality_.Observe(item, seen);
  });
  virality_.Step();
  ParallelFor(log.num_items(), [&](size_t item) {
    const double virality = virality_[item] / virality_.level();
    const double in_burst = in_bursts[item].Expecting(virality).Factor(kMostDispersion);
    for (uint32_t event = log.offsets[item]; event < log.offsets[item + 1]; ++event) {
      Adoption& own = state_.adoptions[event];
      own.virality = virality * (evidence_.causes[event] == Cause::kBurst ? in_burst : 1);
      own.virality_doubt = virality_.Doubt(item);
    }
  });
}

double Items::DoubtOfMeanVirality() const {
  double weighted = 1;
  double all = 1;
  for (size_t item = 0; item < one_stratum_.units(); ++item) {
    const double expected = virality_.Seen(item).expected;
    weighted += expected / (1 + virality_.dispersion() * expected);
    all += expected;
  }
  return 1 / weighted - 1 / all;
}

double Items::ViralityOfExposures() const {
  CountAndExposure sums{1e-9, 1e-9};
  for (size_t item = 0; item < one_stratum_.units(); ++item) {
    const double expected = virality_.Seen(item).expected;
    sums += {expected * virality_[item] / virality_.level(), expected};
  }
  return sums.count / sums.exposure;
}

double Items::AttentionLeftHalfway() const {
  const std::vector<uint32_t>& offsets = evidence_.log.offsets;
  CountAndExposure sums{0.5, 1};
  for (size_t item = 0; item + 1 < offsets.size(); ++item) {
    const uint32_t half = (offsets[item + 1] - offsets[item]) / 2;
    if (half > 0) sums += {half * state_.adoptions[offsets[item] + half - 1].remaining, 1.0 * half};
  }
  return sums.count / sums.exposure;
}

// Periods hold equally many events, so the time that someone was there is counted in those.
void Items::StepActivity() {
  const Periods& periods = *evidence_.periods;
  ParallelFor(activities_.size(), [&](size_t person) {
    const Presence::Person& there = presence_.people[person];
    CountAndExposure seen{
        0, std::lerp(periods.Position(there.left) / periods.size(), 1.0, there.present)};
    for (const LogEvidence::Slot& slot : evidence_.SlotsOf(person)) {
      __builtin_prefetch(&state_.adoptions[evidence_.SlotAfter(slot, 32).event]);
      seen.AddEvent(state_.adoptions[slot.event].causes[kUnprompted]);
    }
    activity_.Observe(person, seen);
  });
  activity_.Step();
  ParallelFor(activities_.size(), [&](size_t person) {
    activities_[person] = Activity(activity_[person] / activity_.level(), activity_.Doubt(person));
  });
  std::ranges::fill(at_risk_, 0);
  double all = 0;
  for (size_t person = 0; person < activities_.size(); ++person) {
    const Presence::Person& there = presence_.people[person];
    all += activities_[person].rate;
    if (there.present < 1)
      at_risk_[periods.Of(there.left)] += activities_[person].rate * (1 - there.present);
  }
  for (double& in_period : at_risk_) all -= std::exchange(in_period, all);
}

void Items::StepProfile(std::span<const Sums> parts) {
  std::vector<double> masses;
  double hazard = 0;
  for (size_t bin = 0; bin < bins_.size(); ++bin) {
    CountAndExposure seen;
    for (const Sums& part : parts) {
      hazard += part.steps[bin];
      seen += {part.counts[bin], part.partial[bin]};
    }
    masses.push_back((kProfileShape + seen.count) /
                     (kProfileShape * bins_.size() + std::max(seen.exposure + hazard, 0.0)));
  }
  profile_ = LagDistribution(std::move(masses));
}

Items::Summary Items::Pass(const Odds& odds) {
  if (has_causes_) StepActivity();
  const EventLog& log = evidence_.log;
  // The parts have equally many events, and each takes the items that begin in it.
  const std::vector<Sums> parts = ParallelParts(
      log.size(), 1 << 12, Sums(bins_.size()), [&](size_t begin, size_t end, Sums& sums) {
        ItemPass pass(*this, odds, sums);
        for (size_t item = std::ranges::lower_bound(log.offsets, begin) - log.offsets.begin();
             log.offsets[item] < end; ++item)
          pass.Run(item);
      });
  StepProfile(parts);
  DispersionSums bursts;
  Summary all;
  for (const Sums& part : parts) {
    bursts += part.bursts;
    all.unnamed_influence += part.summary.unnamed_influence;
    all.log_likelihood += part.summary.log_likelihood;
    for (size_t c = 0; c < all.caused.size(); ++c) {
      all.caused[c] += part.summary.caused[c];
      for (size_t d = 0; d < all.caused.size(); ++d)
        all.information[c][d] += part.summary.information[c][d];
    }
  }
  burstiness_ = bursts.Step(burstiness_, kTypicalBurstiness, /*most=*/10);
  popularity_.Step();
  if (std::exchange(has_causes_, true)) clustering_.Step();
  return all;
}

}  // namespace fairseed
