// What people have done in a log, by plain counting.
#ifndef FAIRSEED_LIB_LEARNING_TRACK_RECORD_H_
#define FAIRSEED_LIB_LEARNING_TRACK_RECORD_H_

#include <cstdint>
#include <span>
#include <vector>

#include "lib/influence/learned_model.h"

namespace fairseed {

struct TrackRecord {
  int adoptions = 0;
  int64_t last_seen = 0;  // If they have any.
  double brought_in = 0;  // Directly, by the referrers or else by the model, with all newcomers.
};

std::vector<TrackRecord> TrackRecordsOf(std::span<const NodeId> people, const Graph& graph,
                                        const LearnedModel& model);

// By person, the adoptions of the log's last 90 days that came through or after them. One that
// names a referrer counts for that person, as do outsiders. Unless the log names referrers in that
// time, an adoption counts for everyone whom its person follows, and who adopted before.
std::vector<uint32_t> RecentReferrals(const Graph& graph);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_TRACK_RECORD_H_
