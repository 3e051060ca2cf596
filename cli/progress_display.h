// One line of progress on standard error, if that is a terminal. It is erased at the end.
#ifndef FAIRSEED_CLI_PROGRESS_DISPLAY_H_
#define FAIRSEED_CLI_PROGRESS_DISPLAY_H_

#include <cstdint>
#include <string>

#include "fairseed/v1/embedding.pb.h"

namespace fairseed {

class ProgressDisplay {
 public:
  ProgressDisplay() = default;
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  // `total` is 0 if it is not known.
  void Show(const std::string& activity, int64_t done, int64_t total);
  void Show(const v1::Progress& progress);

 private:
  bool shown_ = false;
};

}  // namespace fairseed

#endif  // FAIRSEED_CLI_PROGRESS_DISPLAY_H_
