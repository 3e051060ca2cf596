#include "lib/report/describe_trends.h"

#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "lib/report/head_counts.h"
#include "lib/report/text.h"

namespace fairseed {
std::string DayOf(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%d", absl::FromUnixSeconds(time.seconds()), absl::UTCTimeZone());
}

std::string CautionAbout(v1::Finding finding, const v1::LogTrends& trends, const v1::Log& log) {
  std::string text = finding == v1::FINDING_LITTLE_OR_NO_INFLUENCE
                         ? "The log shows little or no influence. "
                     : finding == v1::FINDING_TOO_THIN
                         ? "The log is too thin to tell how much influence there is. "
                         : "";
  if (trends.forward_test().failed())
    text += "Forecasts like this one failed a test on the log's own past. ";
  if (const v1::Flops& flops = trends.flops(); flops.campaigns() > 0) {
    absl::StrAppend(&text, "The log's last ", flops.campaigns(),
                    " campaigns flopped: they brought in ", Thousands(std::llround(flops.people())),
                    " people where ", Thousands(std::llround(flops.forecast_people())),
                    " were expected, so forecasts take the next to be like them. ");
  }
  if (trends.old())
    absl::StrAppend(&text, "The log is old: it ends on ", DayOf(log.end_time()),
                    ", and the figures are as of then. ");
  return text;
}

std::string DescribeChange(const v1::LogTrends& trends) {
  std::vector<std::string> sentences;
  if (trends.departed() > 0) {
    sentences.push_back(absl::StrCat("About ", Percent(trends.departed(), 0),
                                     "% of the people seem to have left, at ",
                                     Percent(trends.yearly_departures(), 0), "% a year."));
  }
  if (trends.has_half_life_seconds()) {
    sentences.push_back(absl::StrCat(
        "How strongly each person sways changes, with a half-life of about ",
        Duration(trends.half_life_seconds()), ", so recent adoptions count for more."));
  }
  if (std::abs(trends.level_today() - 1) >= 0.05) {
    sentences.push_back(absl::StrCat("Word of mouth is now ", Decimal(trends.level_today()),
                                     " times as strong as over the whole log."));
  }
  if (sentences.empty())
    sentences.emplace_back("The log shows no one leaving, and no change in who sways.");
  if (trends.burst_events() > 0) {
    sentences.push_back(
        absl::StrCat(Thousands(trends.burst_events()),
                     " adoptions came in blasts or bulk imports, and are set aside."));
  }
  return absl::StrJoin(sentences, " ");
}

std::string DescribeForwardTest(const v1::ForwardTest& test) {
  const auto rounded = [](double people) { return Thousands(std::llround(people)); };
  return absl::StrCat(
      "As a test, seeds were chosen on the log until ", DayOf(test.cutoff()), ". Of those ",
      test.seeds(), ", ", rounded(test.forecast_active()), " were forecast to adopt again, and ",
      test.active(), " did. Their adoptions were forecast to bring in ",
      rounded(test.forecast_people()), " people, and brought in ", rounded(test.people()), ".");
}

}  // namespace fairseed
