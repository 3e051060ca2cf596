// Reach as numbers of people. Where people have values it is a share of value, and is given as
// that.
#ifndef FAIRSEED_LIB_REPORT_HEAD_COUNTS_H_
#define FAIRSEED_LIB_REPORT_HEAD_COUNTS_H_

#include <string>

#include "lib/report/number_format.h"

namespace fairseed {

// As in "12.3%".
inline std::string Share(double fraction) { return Percent(fraction, 1) + "%"; }

class HeadCounts {
 public:
  template <typename Request>
  explicit HeadCounts(const Request& request)
      : by_value_(!request.audience().value_attribute().empty()) {}

  // As in "about 3,620 of 7,735 people (46.8%)". `whose` stands before the size.
  std::string OutOf(double fraction, int size, const std::string& whose = "") const;
  // As in "3,617 of 7,735 people (46.8%)".
  std::string Exactly(double fraction, int size) const;
  // As in "about 3,620 people (46.8%)".
  std::string Level(double fraction, int size) const;
  // As in "about 3,620 people".
  std::string Count(double fraction, int size) const;
  // Of its size alone, as in "about 40 people (0.5 percentage points)".
  std::string Change(double difference, int size) const;
  // As in "between 3,600 and 3,640 people", rounded outward.
  std::string Range(double low, double high, int size) const;

  bool by_value() const { return by_value_; }

 private:
  bool by_value_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_HEAD_COUNTS_H_
