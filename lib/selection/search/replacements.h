// Who is worth trying in the place of a seed.
//
// Trying every candidate for every seed takes time in k squared. With many seeds, one removal
// changes little but its neighborhood, so the best replacement is either someone who shares samples
// with the seed, or one of those with the highest gains. This keeps a list of the latter.
#ifndef FAIRSEED_LIB_SELECTION_SEARCH_REPLACEMENTS_H_
#define FAIRSEED_LIB_SELECTION_SEARCH_REPLACEMENTS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "lib/selection/search/coverage.h"

namespace fairseed {

// Not thread-safe.
class Replacements {
 public:
  // `coverage` must outlive it.
  explicit Replacements(Coverage& coverage);

  // Whether the list is short of everyone, and has not been made since the last Reset or has been
  // used up by swaps.
  bool stale() const { return listing_ && swaps_left_ == 0; }
  void Reset();
  void CountSwap() { swaps_left_ -= swaps_left_ > 0; }

  // Lists those who gain the most in each group, and by these weights of the groups. With a budget,
  // it does so for every price.
  void Refresh(std::span<const double> weights);

  // Distinct candidates, seeds among them. Valid until the next call.
  std::span<const Candidate> For(Candidate seed);

 private:
  Coverage& coverage_;
  std::vector<Candidate> by_cost_;  // All, the cheapest first.
  // Under quotas, each value's candidates, who alone may be able to take a seed's place.
  std::map<int32_t, std::vector<Candidate>> by_value_;
  size_t length_;  // Of each group's list.
  bool listing_ = false;
  size_t swaps_left_ = 0;

  std::vector<Candidate> list_;  // The first `listed_` are the list; the rest are for one seed.
  size_t listed_ = 0;
  std::vector<uint8_t> in_list_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_SEARCH_REPLACEMENTS_H_
