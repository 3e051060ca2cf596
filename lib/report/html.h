// A job's report: one page with no script and no use of the network. It is made to be passed on,
// so it names no one and shows no group of fewer than five people unless the request asks.
#ifndef FAIRSEED_LIB_REPORT_HTML_H_
#define FAIRSEED_LIB_REPORT_HTML_H_

#include <cstddef>
#include <string>
#include <vector>

#include "fairseed/internal/trainer_service.pb.h"
#include "fairseed/v1/campaign.pb.h"
#include "fairseed/v1/embedding_calls.pb.h"
#include "fairseed/v1/review.pb.h"
#include "lib/report/conceal.h"

namespace fairseed {

// A person's group; of no people if they are outside the audience.
struct PointGroup {
  std::string name;
  size_t people = 0;
};

struct TrainingRecord {
  std::string title;
  internal::TrainResponse::Result run;
  std::vector<PointGroup> groups;  // For each point of its projections.
};

// What a report shows beyond its reply.
struct ReportExtras {
  PeopleWith people_with;
  std::vector<Warning> warnings;  // The reply has only their sentences.
  std::vector<TrainingRecord> trainings;
  std::vector<std::vector<PointGroup>> seed_groups;  // For each seed, if the request asks.
};

std::string RenderReport(v1::FindFairSeedsResponse reply, const ReportExtras& extras);
std::string RenderReport(v1::EvaluateSeedsResponse reply, const ReportExtras& extras);
std::string RenderReport(v1::CompareMethodsResponse reply, const ReportExtras& extras);
std::string RenderReport(v1::ReviewCampaignResponse reply, const ReportExtras& extras);
std::string RenderReport(v1::LearnInfluenceResponse reply, const ReportExtras& extras);
std::string RenderReport(v1::TrainEmbeddingResponse reply, const ReportExtras& extras);
std::string RenderReport(v1::EvaluateEmbeddingResponse reply, const ReportExtras& extras);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_HTML_H_
