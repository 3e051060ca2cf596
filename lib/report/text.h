// Plain text for a terminal.
#ifndef FAIRSEED_LIB_REPORT_TEXT_H_
#define FAIRSEED_LIB_REPORT_TEXT_H_

#include <cstdint>
#include <string>

#include "google/protobuf/message.h"
#include "lib/report/document.h"

namespace fairseed {

// In lines of at most 100 columns where they fit, with all text made Printable.
std::string ToText(const Document& document);

// In protobuf's JSON form, with fields at their defaults too.
std::string ToJson(const google::protobuf::Message& message);

// As in 1,234,567.
std::string Thousands(int64_t number);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_TEXT_H_
