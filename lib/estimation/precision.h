// How narrow the intervals of an estimate must be, and how much work they are worth.
//
// By default no half-width may exceed 2% of the total reach, kept between 0.05 and 0.2 points, and
// no margin may exceed 5% of its own estimate. For a group far behind the total that can take
// samples without end. If it would be costly, its 5% are of a tenth of the total. Once sampling has
// become costly they are of the total, and a small group's half-width may be a quarter of a person.
// From then on the limit on half-widths also rises with the square of the work; the 5% always hold,
// but with more than 16 groups they rise in the same way to 10%.
#ifndef FAIRSEED_LIB_ESTIMATION_PRECISION_H_
#define FAIRSEED_LIB_ESTIMATION_PRECISION_H_

#include <cstdint>

#include "lib/estimation/estimate.h"

namespace fairseed {

class Precision {
 public:
  // The largest half-width and margin that an interval may have.
  struct Limits {
    double half_width;
    double margin;
  };

  // Both must outlive it.
  Precision(const Groups& groups, const EstimateOptions& options)
      : groups_(groups), options_(options) {}

  // For a group with this reach, given the total's.
  Limits LimitsFor(const Group& group, double reach, double total, bool costly) const;

  // How many times wider than wanted the worst interval is, after the work of `tally`.
  double Excess(const Reach& reach, const Tally& tally) const;

  // The visits from which sampling counts as costly.
  double CostlyWork() const;

  // How many times the work of `tally` may be done in all.
  double Room(const Tally& tally) const;

 private:
  Limits LimitsFor(double reach, double total, bool costly) const;
  double Work(const Tally& tally) const;

  const Groups& groups_;
  const EstimateOptions& options_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_ESTIMATION_PRECISION_H_
