#include "cli/progress_display.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <sstream>

#include "absl/strings/str_format.h"
#include "indicators/progress_bar.hpp"
#include "lib/base/text.h"
#include "lib/report/text.h"

namespace fairseed {
namespace {

constexpr char kEraseLine[] = "\r\x1b[K";

std::string Bar(int64_t done, int64_t total) {
  namespace option = indicators::option;
  std::ostringstream text;
  indicators::ProgressBar bar(option::BarWidth(20), option::ShowPercentage(true),
                              option::Stream(text));
  bar.set_progress(std::min<int64_t>(100 * done / total, 100));
  const std::string line = text.str();
  return line.substr(0, line.find('%') + 1) + " ";
}

}  // namespace

ProgressDisplay::~ProgressDisplay() {
  if (shown_) std::cerr << kEraseLine;
}

void ProgressDisplay::Show(const std::string& activity, int64_t done, int64_t total) {
  if (activity.empty() || isatty(STDERR_FILENO) == 0) return;
  shown_ = true;
  const std::string line = total > 0  ? Bar(done, total) + activity
                           : done > 0 ? activity + ": " + Thousands(done)
                                      : activity;
  // With wrapping off, a narrow terminal cuts the line, and it can still be erased.
  std::cerr << absl::StrFormat("%s\x1b[?7l%s\x1b[?7h", kEraseLine, Printable(line));
}

void ProgressDisplay::Show(const v1::Progress& progress) {
  std::string activity = progress.activity();
  const v1::TrainingProgress& training = progress.training();
  if (training.epochs() > 0) {
    absl::StrAppendFormat(&activity, ", epoch %d/%d", training.epoch(), training.epochs());
  }
  Show(activity, progress.done(), progress.total());
}

}  // namespace fairseed
