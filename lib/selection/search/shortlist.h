// The likely seeds by the graph and its probabilities alone, without the noise of a sample.
//
// A person's score is their own weight plus, for each arc from them, its probability times the
// score of its target, over a few rounds. That counts walks and not people, which comes to nearly
// the same where cascades are small. For a group, only the person and the targets in it count.
#ifndef FAIRSEED_LIB_SELECTION_SEARCH_SHORTLIST_H_
#define FAIRSEED_LIB_SELECTION_SEARCH_SHORTLIST_H_

#include <cstddef>
#include <vector>

#include "lib/graph/groups.h"
#include "lib/sampling/sample_source.h"
#include "lib/selection/objective/rules.h"

namespace fairseed {

// People who may be seeds.
struct Shortlist {
  // With repeats: the `count` of highest score, and each steering group's best, in proportion to
  // its size. With a budget, the same again by score for each unit of cost.
  std::vector<NodeId> people;
  std::vector<NodeId> best;  // Ascending: the k of highest score.
  // Whether someone else's score still rose so steadily that further rounds might make them a seed,
  // as at the head of a long chain.
  bool may_lack_seeds = false;
};

// O(arcs) for each round.
Shortlist HighestScores(const SampleSource& source, const SampledProbabilities& probabilities,
                        const SeedRules& rules, size_t count);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SEARCH_SHORTLIST_H_
