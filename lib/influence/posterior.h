// Draws from the posterior of a learned model, as factors on its mean probabilities. Each factor is
// made from the draw's key when a cascade gets there, so a draw costs only what is reached.
//
// A sender's factors are gamma distributed. Those of receivers and arcs matter only in their sums
// over many, so each takes two values, 0 and one that gives it the right mean and variance.
#ifndef FAIRSEED_LIB_INFLUENCE_POSTERIOR_H_
#define FAIRSEED_LIB_INFLUENCE_POSTERIOR_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "lib/base/random.h"
#include "lib/influence/learned_model.h"

namespace fairseed {

// Immutable. `graph` must outlive it.
struct Posterior {
  const Graph& graph;
  std::shared_ptr<const LearnedModel> model;
  int32_t category = EventLog::kNoCategory;  // As for Pulls::Of.
  bool seeds_may_have_left = true;
  double virality_dispersion = 0;  // Of the campaign at hand.
};

// Not thread-safe; cheap to construct.
class PosteriorDraw {
 public:
  // `posterior` must outlive it. `of_one_item` also draws a virality.
  PosteriorDraw(const Posterior& posterior, uint64_t key, bool of_one_item = false);

  // The factor on the chance that this seed takes part.
  double OfSeed(NodeId seed) const;

  // Turns to the arcs from `sender`, and returns a bound on their factors.
  double TurnTo(NodeId sender);
  // For one of those arcs, which has this mean probability. They must come in ascending order.
  double OfArc(ArcId arc, double mean);

  // Hints that an arc from or to this person is to come.
  void FetchSender(NodeId sender) const;
  void FetchReceiver(NodeId receiver) const;

 private:
  // The errors of a sender's pull.
  struct Errors {
    double lasting = 1;
    double other = 1;
  };

  Errors ErrorsOf(const Pulls& pulls, NodeId sender, Random& random) const;

  const Posterior& posterior_;
  const LearnedModel& model_;
  uint64_t key_;
  double level_ = 1;     // Common to all arcs.
  double presence_ = 1;  // Common to all chances of being there.
  double most_ = 1;      // The highest factor on an arc, but for its sender's.
  Errors over_table_;
  Errors over_referrals_;
  std::vector<LearnedModel::ArcCount>::const_iterator counted_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_INFLUENCE_POSTERIOR_H_
