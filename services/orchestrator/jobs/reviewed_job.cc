#include "services/orchestrator/jobs/reviewed_job.h"

#include "lib/base/errors.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

template <typename Reply>
void TakeFromReply(const Reply& reply, bool erased, v1::EvaluateSeedsRequest& campaign) {
  const auto& planned = reply.request();
  // The job's own version of the graph has not seen the campaign yet, as a later one may have.
  const std::string name = planned.graph().substr(0, planned.graph().find('@'));
  if (!name.empty() && (campaign.source_case() == v1::EvaluateSeedsRequest::SOURCE_NOT_SET ||
                        campaign.graph() == name))
    campaign.set_graph(erased ? name : planned.graph());
  for (const v1::Seed& seed : reply.seeds()) {
    v1::Seed& taken = *campaign.add_seeds();
    taken.set_id(seed.id());
    taken.set_engaged(seed.engaged());
  }
  if (campaign.group_attributes().empty())
    *campaign.mutable_group_attributes() = planned.group_attributes();
  if (campaign.diffusion().ByteSizeLong() == 0) {
    *campaign.mutable_diffusion() = planned.diffusion();
    campaign.mutable_diffusion()->clear_within();
  }
  if (campaign.audience().ByteSizeLong() == 0) *campaign.mutable_audience() = planned.audience();
}

}  // namespace

absl::Status TakeCampaignOf(const v1::Job& job, v1::EvaluateSeedsRequest& campaign) {
  if (!campaign.seeds().empty()) return InvalidArgument("give the seeds or a job, and not both");
  const auto take = [&](const auto& reply) {
    TakeFromReply(reply, job.graph_erased(), campaign);
    return absl::OkStatus();
  };
  if (job.result().has_find_fair_seeds()) return take(job.result().find_fair_seeds());
  if (job.result().has_evaluate_seeds()) return take(job.result().evaluate_seeds());
  return InvalidArgument(Quoted(job.name()),
                         " has no seeds to review: it is no plan or evaluation that has succeeded");
}

}  // namespace fairseed
