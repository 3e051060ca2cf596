#include "lib/learning/fit.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "lib/base/distributions.h"
#include "lib/base/huge_pages.h"

namespace fairseed {
namespace {

using Order = LogEvidence::Pair::Order;

// Calls visit(source, pair) for the pairs that may be a cause, outside bursts.
template <typename Visit>
void ForEachPossibleCause(const LogEvidence& evidence, const Visit& visit) {
  for (uint32_t event = 0; event < evidence.log.size(); ++event) {
    for (const LogEvidence::Pair& pair : evidence.PairsOf(event)) {
      if (pair.order != Order::kBefore && evidence.causes[pair.target] != Cause::kBurst)
        visit(event, pair);
    }
  }
}

// The share of exposures after which the follower adopted, of which each channel begins with a
// part.
double FirstLevel(const LogEvidence& evidence) {
  CountAndExposure all{0.5, 1};
  ForEachPossibleCause(evidence, [&](auto...) { ++all.count; });
  for (const NodeId person : evidence.log.people)
    all.exposure += evidence.graph.out().degree(person);
  return all.count / all.exposure / 4;
}

// Shared taste adds pairs with long lags, so the delay starts among the short ones. Each adopter
// counts once, so that a rush among neighbors does not decide.
double ShortLag(const LogEvidence& evidence, const LagBins& bins) {
  std::vector<uint32_t> pairs(evidence.log.size());
  ForEachPossibleCause(evidence,
                       [&](uint32_t, const LogEvidence::Pair& pair) { ++pairs[pair.target]; });
  std::vector<double> counts(bins.size(), 1e-3);
  ForEachPossibleCause(evidence, [&](uint32_t, const LogEvidence::Pair& pair) {
    counts[pair.lag] += 1.0 / pairs[pair.target];
  });
  return LagDistribution(std::move(counts)).Quantile(bins, 0.2);
}

double Sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

Fit::Fit(const Covariates& covariates, const LagBins& bins, const LogEvidence& evidence)
    : covariates_(covariates),
      bins_(bins),
      arcs_(covariates, bins, FirstLevel(evidence)),
      delay_(bins, ShortLag(evidence, bins)) {
  const size_t categories = evidence.log.categories.size();
  pulls_.emplace_back(covariates.senders, categories, FirstLevel(evidence));
  if (!evidence.graph.history().referred.empty())
    pulls_.emplace_back(covariates.senders, categories, 0.5);
  Use(evidence);
}

void Fit::Use(const LogEvidence& evidence) {
  evidence_ = &evidence;
  steps_ = 0;
  odds_.influence = odds_.taste = 1;
  named_ = std::ranges::count(evidence.causes, Cause::kNamed);
  newcomers_ = std::ranges::count(evidence.causes, Cause::kNewcomer);
  outside_bursts_ =
      std::max<double>(evidence.log.size() - std::ranges::count(evidence.causes, Cause::kBurst), 1);
  presence_ = FindPresence(evidence, covariates_.receivers);
  const double known = items_ ? items_->virality_dispersion() : Items::kTypicalViralityDispersion;
  items_.emplace(bins_, evidence, presence_, covariates_.receivers, known, state_);
  arcs_.Use(evidence, presence_);
  for (PullFit& pulls : pulls_) pulls.Use(evidence);
  CopyPulls();

  watched_.assign(bins_.size(), 0);
  std::vector<double> whole(bins_.size());  // The exposures that end in a bin.
  for (size_t event = 0; event < evidence.log.size(); ++event) {
    const double position = state_.adoptions[event].watched;
    const auto bin = static_cast<size_t>(position);
    const uint32_t followers = evidence.graph.out().degree(evidence.log.people[event]);
    whole[bin] += followers;
    watched_[bin] += followers * (position - bin);
  }
  double longer = 0;
  for (size_t bin = bins_.size(); bin-- > 0; longer += whole[bin]) watched_[bin] += longer;

  arcs_.Pass(Arcs::Task::kBegin, delay(), state_);
  GiveCauses();
}

void Fit::CopyPulls() {
  ParallelFor(evidence_->slots.size(), [&](size_t slot) {
    Adoption& own = state_.adoptions[evidence_->slots[slot].event];
    for (size_t kind = 0; kind < pulls_.size(); ++kind) {
      own.pulls[kind] = pulls_[kind].AtSlot(slot).pull;
      own.doubts[kind] = pulls_[kind].AtSlot(slot).doubt;
    }
  });
}

void Fit::StepSenders(const Arcs::Tallies& tallies) {
  std::vector<Tallied> seen = HugeVector<Tallied>(evidence_->slots.size());
  for (size_t kind = 0; kind < pulls_.size(); ++kind) {
    ParallelFor(seen.size(), [&](size_t slot) {
      const Adoption& own = state_.adoptions[evidence_->slots[slot].event];
      seen[slot] = tallies.by_slot[kind][slot].Expecting(own.virality);
    });
    // Tuning takes as long as many steps, and moves less and less.
    pulls_[kind].Step(seen, /*tunes=*/steps_ > 1 && std::has_single_bit<unsigned>(steps_));
  }
  CopyPulls();
}

void Fit::GiveCauses() {
  summary_ = items_->Pass(odds_);
  odds_.unnamed_influence =
      (summary_.unnamed_influence + 0.5) / (summary_.unnamed_influence + named_ + 1);
  // Where nearly every adopter follows a neighbor, as with reposts, timing hardly tells the item's
  // pace from the delay. Influence would show in the order of adoption, and taste would leave it
  // random, so this prior decides by that. It is the slope of a Poisson likelihood by which the
  // other cause has at most four times the unprompted adoptions.
  const int other = evidence_->order_matters ? kTaste : kInfluence;
  const double allowed = 4 * summary_.caused[kUnprompted] / (summary_.caused[other] + 0.5);
  (other == kTaste ? odds_.taste : odds_.influence) = PortableExp(std::min(allowed - 1, 0.0));
}

Fit::Shares Fit::Step() {
  ++steps_;
  for (const Arcs::Task task : {Arcs::Task::kSenders, Arcs::Task::kReceivers}) {
    const Arcs::Tallies& tallies = arcs_.Pass(task, delay(), state_);
    task == Arcs::Task::kSenders ? StepSenders(tallies) : items_->StepVirality(tallies.by_slot);
    lags_ = tallies.lags;
    delay_.Step(lags_[kInfluence], watched_);
    GiveCauses();
  }
  // Shared taste has caused no more adoptions along one-way arcs than there are pairs against them,
  // give or take two standard deviations.
  const double along = Sum(lags_[kTaste]);
  const double against = evidence_->against_direction;
  credit_ = std::max(along - against - 2 * std::sqrt(along + against), 0.0) / std::max(along, 1.0);
  const double credited = credit_ * along;
  const double influenced = summary_.caused[kInfluence] + named_;
  // What is credited does not rest on timing, and so cannot be taken for another cause.
  timed_ = (influenced + 1) / (influenced + credited + 1);
  const double all = influenced + credited + newcomers_;
  const double sensitivity =
      (influenced + 1) / (summary_.information[kInfluence][kInfluence] + named_ + 1) - 1;
  return {all / outside_bursts_,
          std::max(summary_.caused[kTaste] - credited, 0.0) / outside_bursts_,
          std::max(influenced, 1.0) * std::sqrt(DoubtOfLevel()) / outside_bursts_,
          sensitivity * timed_, summary_.log_likelihood / outside_bursts_};
}

// By Schur's complement. Each level has a prior that is worth one event.
double Fit::DoubtOfLevel() const {
  auto information = summary_.information;
  for (size_t c = 0; c < information.size(); ++c) ++information[c][c];
  information[kInfluence][kInfluence] += named_;
  for (const int gone : {kUnprompted, kTaste}) {
    for (int c = 0; c < gone; ++c) {
      for (int d = 0; d < gone; ++d)
        information[c][d] -= information[c][gone] * information[gone][d] / information[gone][gone];
    }
  }
  return 1 / information[kInfluence][kInfluence];
}

double Fit::Influenced(uint32_t source, const LogEvidence::Pair& pair) const {
  const std::array<float, 2> caused = state_.Caused(*evidence_, state_.adoptions[source], pair);
  const ArcId arc = evidence_->graph.out().offsets[evidence_->log.people[source]] + pair.rank;
  return caused[kInfluence] + (evidence_->IsOneWay(arc) ? credit_ * caused[kTaste] : 0);
}

LagDistribution Fit::Delays() const {
  std::vector<double> masses = delay().masses();
  const double influenced = Sum(lags_[kInfluence]) + 1e-9;
  for (size_t bin = 0; bin < masses.size(); ++bin)
    masses[bin] = influenced * masses[bin] + credit_ * lags_[kTaste][bin];
  return LagDistribution(std::move(masses));
}

Pulls Fit::FitNewcomers() const {
  constexpr int kSteps = 6;  // The counts are known, so there is little to settle.
  const std::vector<uint32_t>& brought_in = evidence_->referrals.brought_in;
  const double all = std::accumulate(brought_in.begin(), brought_in.end(), 0.0);
  if (all == 0) return {};
  std::vector<Tallied> seen;
  seen.reserve(evidence_->slots.size());
  for (const LogEvidence::Slot& slot : evidence_->slots)
    seen.emplace_back(brought_in[slot.event], delay().Before(state_.adoptions[slot.event].watched));
  PullFit fit(covariates_.senders, evidence_->log.categories.size(), all / seen.size());
  fit.Use(*evidence_);
  for (int step = 1; step <= kSteps; ++step) fit.Step(seen, /*tunes=*/step % 2 == 1);
  return fit.pulls();
}

LearnedModel Fit::Model(std::vector<float>& tastes) {
  const Graph& graph = evidence_->graph;
  Arcs::Rates rates;
  arcs_.Pass(Arcs::Task::kSenders, delay(), state_, &rates);
  LearnedModel model{
      .rates = std::move(rates.influence),
      .arc_counts = std::move(rates.counts),
      .arc_dispersion = arcs_.dispersion(),
      .receiver_dispersion = arcs_.receivers().dispersion(),
      .senders = pulls_[0].pulls(),
      .referrers = pulls_.size() > 1 ? pulls_[1].pulls() : Pulls(),
      .newcomers = FitNewcomers(),
      .level_doubt = timed_ * timed_ * DoubtOfLevel() + items_->DoubtOfMeanVirality(),
      .presence_doubt = presence_.doubt * presence_.doubt};
  for (NodeId person = 0; person < graph.num_nodes(); ++person) {
    model.receivers.push_back(arcs_.receivers().Seen(person));
    if (presence_.leaving > 0) model.present.push_back(presence_.people[person].present);
  }
  model.as_seeds = presence_.as_seeds;
  tastes = std::move(rates.taste);
  if (credit_ == 0) return model;

  // The rate of taste is for all of an item's attention, and only the rest follows an adoption.
  std::vector<float> own(graph.num_arcs(), 1);
  for (const auto& [arc, count] : model.arc_counts) own[arc] += model.arc_dispersion * count;
  CountAndExposure of_all{0.5, 1};
  for (size_t event = 0; event < evidence_->log.size(); ++event) {
    const double followers = graph.out().degree(evidence_->log.people[event]);
    of_all += {followers * state_.adoptions[event].remaining, followers};
  }
  ParallelFor(graph.num_nodes(), [&](size_t person) {
    CountAndExposure left{of_all.count / of_all.exposure, 1};
    for (const LogEvidence::Slot& slot : evidence_->SlotsOf(person))
      left += {state_.adoptions[slot.event].remaining, 1};
    const double pull = pulls_[0].Lasting(person);
    for (ArcId arc = graph.out().offsets[person]; arc < graph.out().offsets[person + 1]; ++arc) {
      if (!evidence_->IsOneWay(arc) || graph.history().IsReferred(arc)) continue;
      const double receiver =
          model.receivers[graph.out().neighbors[arc]].Factor(model.receiver_dispersion);
      const double credited = ChanceOfAny(credit_ * tastes[arc] * left.count / left.exposure);
      model.rates[arc] = model.rates[arc] + credited / (pull * receiver * own[arc]);
      tastes[arc] *= 1 - credit_;
    }
  });
  return model;
}

}  // namespace fairseed
