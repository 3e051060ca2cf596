// Figures over the runs of a call that has `repeats`.
#ifndef FAIRSEED_LIB_REPORT_REPEATS_H_
#define FAIRSEED_LIB_REPORT_REPEATS_H_

#include "fairseed/v1/campaign.pb.h"
#include "fairseed/v1/embedding_calls.pb.h"

namespace fairseed {

// From the curve's runs. With one run it has none.
void SetSpreads(v1::CompareMethodsResponse::Curve& curve);

// Sets its mean and deviation from its runs, which have the same tasks.
void SummarizeRuns(v1::EvaluateEmbeddingResponse::Result& result);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_REPEATS_H_
