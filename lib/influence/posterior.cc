#include "lib/influence/posterior.h"

#include <algorithm>

#include "lib/base/distributions.h"

namespace fairseed {
namespace {

enum class Drawn : uint8_t { kCommon, kPerson, kSender, kArc };

// The upper values of the factors are capped, so that a cascade can pass over most arcs unseen.
constexpr double kMostOfReceiver = 4;
constexpr double kMostOfArc = 2;

Random RandomFor(uint64_t key, Drawn what, uint64_t index = 0) {
  return Random(SubKey(key + static_cast<uint64_t>(what), index));
}

// With mean 1 and this variance.
double GammaFactor(double doubt, Random& random) {
  return doubt > 0 ? doubt * DrawGamma(1 / doubt, random) : 1;
}

// With mean 1 and the variance `high` - 1.
double TwoPointFactor(double high, Random random) { return random.Unit() * high < 1 ? high : 0; }

}  // namespace

PosteriorDraw::PosteriorDraw(const Posterior& posterior, uint64_t key, bool of_one_item)
    : posterior_(posterior), model_(*posterior.model), key_(key) {
  Random random = RandomFor(key, Drawn::kCommon);
  level_ = GammaFactor(model_.level_doubt, random);
  presence_ = GammaFactor(model_.presence_doubt, random);
  if (of_one_item) level_ *= GammaFactor(posterior.virality_dispersion, random);
  const double of_receiver = model_.present.empty() ? 1 + model_.receiver_dispersion : INFINITY;
  most_ = level_ * std::min(of_receiver, presence_ * kMostOfReceiver) *
          std::min(1 + model_.arc_dispersion, kMostOfArc);
}

double PosteriorDraw::OfSeed(NodeId seed) const {
  if (!posterior_.seeds_may_have_left) return 1;
  const double chance = model_.as_seeds.empty() ? 1 : model_.as_seeds[seed];
  return RandomFor(key_, Drawn::kPerson, seed).Unit() < presence_ * chance ? 1 / chance : 0;
}

PosteriorDraw::Errors PosteriorDraw::ErrorsOf(const Pulls& pulls, NodeId sender,
                                              Random& random) const {
  if (pulls.empty()) return {};
  const Pulls::Belief belief = pulls.Of(sender, posterior_.category);
  return {GammaFactor(belief.lasting_doubt, random), GammaFactor(belief.other_doubt, random)};
}

double PosteriorDraw::TurnTo(NodeId sender) {
  Random random = RandomFor(key_, Drawn::kSender, sender);
  over_table_ = ErrorsOf(model_.senders, sender, random);
  over_referrals_ = ErrorsOf(model_.referrers, sender, random);
  counted_ = model_.arc_counts.begin();
  return most_ * std::max(over_table_.other * std::max(over_table_.lasting, 1.0),
                          over_referrals_.other * over_referrals_.lasting);
}

void PosteriorDraw::FetchSender(NodeId sender) const {
  for (const Pulls* pulls : {&model_.senders, &model_.referrers}) {
    if (!pulls->empty()) __builtin_prefetch(&pulls->people[sender]);
  }
}

void PosteriorDraw::FetchReceiver(NodeId receiver) const {
  __builtin_prefetch(&model_.receivers[receiver]);
  if (!model_.present.empty()) __builtin_prefetch(&model_.present[receiver]);
}

double PosteriorDraw::OfArc(ArcId arc, double mean) {
  counted_ = std::ranges::lower_bound(counted_, model_.arc_counts.end(), arc, {},
                                      &LearnedModel::ArcCount::arc);
  const bool has_count = counted_ != model_.arc_counts.end() && counted_->arc == arc;
  // An arc's own counts make up for errors in the factors of its ends.
  const double own = 1 + (has_count ? model_.arc_dispersion * counted_->count : 0);
  const NodeId receiver = posterior_.graph.out().neighbors[arc];
  const bool referred = posterior_.graph.history().IsReferred(arc);
  const double doubt =
      referred ? 0 : model_.receivers[receiver].Doubt(model_.receiver_dispersion) / (own * own);
  const double present = model_.present.empty() ? 1 : model_.present[receiver];
  const double there = std::min(presence_ * present, 1.0);
  double factor = level_ * there / present *
                  TwoPointFactor(std::min((1 + doubt) / there, kMostOfReceiver),
                                 RandomFor(key_, Drawn::kPerson, receiver));
  factor *= referred ? over_referrals_.other * over_referrals_.lasting
                     : over_table_.other * (1 + (over_table_.lasting - 1) / own);
  // No draw may carry the probability past 1, or the mean would fall.
  const double high = std::min({1 + model_.arc_dispersion / own, kMostOfArc, 1 / (factor * mean)});
  return high > 1 ? factor * TwoPointFactor(high, RandomFor(key_, Drawn::kArc, arc)) : factor;
}

}  // namespace fairseed
