// One quantity, measured several times.
#ifndef FAIRSEED_BENCH_EMBEDDING_FIGURE_H_
#define FAIRSEED_BENCH_EMBEDDING_FIGURE_H_

#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"

namespace fairseed {

class Figure {
 public:
  void Add(double value) { values_.push_back(value); }

  double mean() const { return std::accumulate(values_.begin(), values_.end(), 0.0) / count(); }

  // The mean and, of several values, the sample's standard deviation. Empty if there is none.
  std::string Text(int digits = 3) const {
    if (values_.empty()) return "";
    if (values_.size() == 1) return absl::StrFormat("%.*f", digits, mean());
    double squares = 0;
    for (const double value : values_) squares += std::pow(value - mean(), 2);
    return absl::StrFormat("%.*f ± %.*f", digits, mean(), digits,
                           std::sqrt(squares / (count() - 1)));
  }

 private:
  double count() const { return static_cast<double>(values_.size()); }

  std::vector<double> values_;
};

}  // namespace fairseed

#endif  // FAIRSEED_BENCH_EMBEDDING_FIGURE_H_
