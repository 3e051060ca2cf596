// How good any seeds could be, sampling error included.
//
// For any supergradient w of the objective, no seeds have a higher value than the most that any
// have of w . reach. With new samples of each group in proportion to w, that is a count of hits,
// which verifier.h bounds. For maximin any weights that add up to 1 will do, and a pilot sample
// finds those that balance the groups. Where reach is so low that the selection had only forward
// samples, the sums over walks of lib/sampling/walk_sums.h bound it instead, if they are tight.
#ifndef FAIRSEED_LIB_SELECTION_CERTIFICATE_CERTIFICATE_H_
#define FAIRSEED_LIB_SELECTION_CERTIFICATE_CERTIFICATE_H_

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/sampling/sample_source.h"
#include "lib/selection/optimizer.h"

namespace fairseed {

inline constexpr double kCertificateConfidence = 0.99;

// Each of these is wrong with probability at most 1 - kCertificateConfidence.
struct Certificate {
  // No seeds within the rules have a higher Judge::Value, whether they meet the targets or not.
  double bound = 1;
  bool floors_out_of_reach = false;  // No seeds within the rules meet all the floors.
  bool bands_out_of_reach = false;  // The required seeds alone lift one group too far for the rest.
};

// `selection` is from Optimize, and its sentinels stand in for free seeds. Otherwise it only guides
// the search for a low bound, as do the samples that it was `chosen_on`. DEADLINE_EXCEEDED if the
// time limit passes before there is any.
absl::StatusOr<Certificate> Certify(const SampleSource& source, const OptimizerOptions& options,
                                    const Selection& selection, const Control& control = {},
                                    const SamplePool* chosen_on = nullptr);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_CERTIFICATE_CERTIFICATE_H_
