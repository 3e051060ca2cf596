// From what was learned from a log to a reply.
#ifndef FAIRSEED_LIB_CAMPAIGN_FINDINGS_H_
#define FAIRSEED_LIB_CAMPAIGN_FINDINGS_H_

#include <vector>

#include "absl/time/time.h"
#include "fairseed/internal/trainer_service.pb.h"
#include "lib/campaign/warning.h"
#include "lib/learning/learn.h"

namespace fairseed {

// Without the model's digest.
internal::LearnResponse::Result FindingsOf(const LearnedInfluence& learned, const Graph& graph,
                                           const Groups& groups);
// Sets the figures that follow from the graph and the model alone, for the groups that it lists.
void CountPeople(const LearnedModel& model, const Graph& graph, const Groups& groups,
                 v1::LearnInfluenceResponse& findings);

// By arc, the chance that it passes the word on and that both of its ends are still there, so that
// they make sense without the model.
std::vector<float> ProbabilitiesToExport(const LearnedModel& model, const Graph& graph,
                                         int32_t category);

// Adds the figures that depend on a category. `probabilities` are those to export.
void AddSways(const LearnedModel& model, const Graph& graph, const Groups& groups, int32_t category,
              std::span<const float> probabilities, v1::LearnInfluenceResponse& reply);

// Over those who adopt, as often as they do. 0 if the log shows no newcomers.
double NewcomersPerAdopter(const LearnedModel& model, const Graph& graph, int32_t category);

// With whether `log` is old `now`.
v1::LogTrends TrendsAt(absl::Time now, const v1::Log& log, v1::LogTrends trends);

void AddLearningWarnings(const internal::LearnResponse::Result& learned,
                         std::vector<Warning>& warnings);

void NoteFlops(const LearnedModel& model, const Graph& graph, v1::LogTrends& trends);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_FINDINGS_H_
