// The whole proof of a certificate's bound.
//
// 1. Give each sample j any y_j in [0, 1]. A sample that holds a seed counts 1 <= (1 - y_j) + y_j
//    times the seeds that it holds. So no seeds within the rules hit more samples than the sum of
//    the 1 - y_j, plus the most that seeds collect when each gets y_j from every sample of theirs.
// 2. The best seeds do not depend on the samples, so their hits H are a sum of independent draws,
//    with some mean M. By Chernoff's bound, M <= (rate H + ln(1 / risk)) / (1 - exp(-rate)) fails
//    with a probability of at most `risk`, for any rate that was fixed beforehand.
#ifndef FAIRSEED_LIB_SELECTION_CERTIFICATE_VERIFIER_H_
#define FAIRSEED_LIB_SELECTION_CERTIFICATE_VERIFIER_H_

#include <functional>
#include <span>

#include "lib/selection/search/sample_pool.h"

namespace fairseed {

// The y of a sample. It may depend on all the samples.
using Witness = std::function<double(std::span<const NodeId>)>;

// A bound on the sum of pool.count(g) times the reach of group g, for any seeds within the pool's
// rules. The pool has independent roots, and keeps everyone. Neither its counts nor `hits` depend
// on its samples, and the bound is tightest if the best seeds have about that many.
double VerifiedBound(const SamplePool& pool, const Witness& witness, double hits, double risk);

// A sure bound on the sum of weights[g] times the reach of group g, from the sums over walks of
// lib/sampling/walk_sums.h: seeds reach no more together than each does alone. It is infinite if
// walks do not die out, and reads no sample of the pool.
absl::StatusOr<double> WalkBound(const SamplePool& pool, std::span<const double> weights,
                                 double slack, const Control& control);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_CERTIFICATE_VERIFIER_H_
