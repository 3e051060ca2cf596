// What a comparison runs over: numbers of seeds, or budgets.
#ifndef FAIRSEED_LIB_REPORT_SWEEP_H_
#define FAIRSEED_LIB_REPORT_SWEEP_H_

#include <string>
#include <vector>

#include "fairseed/v1/campaign.pb.h"
#include "lib/report/document.h"

namespace fairseed {

struct Sweep {
  explicit Sweep(const v1::CompareMethodsRequest& request);

  std::string Label(size_t point) const;
  // As in "k = 12" and "a budget of 500".
  std::string Last() const;

  bool by_budget;
  std::string title;           // Of a column.
  std::vector<double> values;  // One for each point.
};

// From each curve's points, if the request has budgets.
void SetReturns(const v1::CompareMethodsRequest& request, v1::CompareMethodsResponse& reply);
// What the highest budget buys. Begins with a space, unless it is empty.
std::string AboutReturns(const v1::CompareMethodsResponse::Curve& curve);
void AddReturns(const v1::CompareMethodsResponse& reply, Document& document);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_SWEEP_H_
