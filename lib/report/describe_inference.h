// What a reader must know of groups that were inferred. Each adds nothing if none were.
#ifndef FAIRSEED_LIB_REPORT_DESCRIBE_INFERENCE_H_
#define FAIRSEED_LIB_REPORT_DESCRIBE_INFERENCE_H_

#include "fairseed/v1/reach.pb.h"
#include "lib/report/document.h"

namespace fairseed {

// A paragraph on how far the figures by group can be trusted.
void AddInferenceCaveat(const v1::Assumptions& assumptions, Document& document);

// A table of the classifier's quality for each attribute.
void AddInferenceQuality(const v1::Assumptions& assumptions, Document& document);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_DESCRIBE_INFERENCE_H_
