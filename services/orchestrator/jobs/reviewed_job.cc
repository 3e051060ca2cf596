#include "services/orchestrator/jobs/reviewed_job.h"

#include <utility>
#include <vector>

#include "lib/base/errors.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

// Each field that is `given` takes the place of the planned one.
template <typename Options>
void FillIn(Options planned, Options& given) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  Options::GetReflection()->ListFields(given, &fields);
  for (const auto* field : fields) Options::GetReflection()->ClearField(&planned, field);
  planned.MergeFrom(given);
  given = std::move(planned);
}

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
  v1::DiffusionOptions diffusion = planned.diffusion();
  diffusion.clear_within();
  FillIn(diffusion, *campaign.mutable_diffusion());
  FillIn(planned.audience(), *campaign.mutable_audience());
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
