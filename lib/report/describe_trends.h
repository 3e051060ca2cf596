// How a platform changes over its log, and whether a plan is true of today, in words.
#ifndef FAIRSEED_LIB_REPORT_DESCRIBE_TRENDS_H_
#define FAIRSEED_LIB_REPORT_DESCRIBE_TRENDS_H_

#include <string>

#include "fairseed/v1/graph.pb.h"
#include "fairseed/v1/reach.pb.h"

namespace fairseed {

// What must be said of a log before any figure. Unless it is empty, it ends in a space.
std::string CautionAbout(v1::Finding finding, const v1::LogTrends& trends, const v1::Log& log);

// Who has left, and how fast things change.
std::string DescribeChange(const v1::LogTrends& trends);

std::string DescribeForwardTest(const v1::ForwardTest& test);

// As in "2025-12-31", in UTC.
std::string DayOf(const google::protobuf::Timestamp& time);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_DESCRIBE_TRENDS_H_
