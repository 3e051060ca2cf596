#include "lib/report/describe_seeds.h"

#include <cmath>
#include <utility>

#include "lib/report/describe_trends.h"
#include "lib/report/text.h"

namespace fairseed {

// It leaves out the points that add under a twentieth of the whole.
void AddReachByTime(const v1::Reach& reach, Document& document) {
  if (reach.by_time_size() < 2) return;
  const double whole = reach.by_time().rbegin()->fraction();
  const double step = (whole - reach.by_time(0).fraction()) / 20;
  TextTable table{{{"Adopted by", "Of everyone, %", "Of the plan's total, %"}}};
  double shown = -1;
  for (const v1::Reach::ByTime& point : reach.by_time()) {
    const bool nearly_all = point.fraction() >= whole - step / 5;
    if (point.fraction() < shown + step && !nearly_all) continue;
    shown = point.fraction();
    table.rows.push_back({point.seconds() == 0 ? "The start" : Duration(point.seconds()),
                          Percent(shown), Percent(shown / whole, 0)});
    if (nearly_all) break;
  }
  document.emplace_back(std::move(table));
}

bool AddHistories(std::string heading, const google::protobuf::RepeatedPtrField<v1::Seed>& seeds,
                  Document& document) {
  if (seeds.empty() || !seeds[0].has_history()) return false;
  TextTable table{{{"Seed", "Past adoptions", "People brought in", "Last seen"}}};
  for (const v1::Seed& seed : seeds) {
    const v1::Seed::History& history = seed.history();
    table.rows.push_back({seed.id(), Thousands(history.adoptions()),
                          Thousands(std::llround(history.brought_in())),
                          history.has_last_seen() ? DayOf(history.last_seen()) : "never"});
  }
  document.emplace_back(Heading{std::move(heading)});
  document.emplace_back(std::move(table));
  return true;
}

}  // namespace fairseed
