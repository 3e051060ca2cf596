// ReviewCampaign.

#include <algorithm>
#include <cmath>
#include <utility>

#include "google/protobuf/util/time_util.h"
#include "lib/base/errors.h"
#include "lib/base/text.h"
#include "lib/campaign/adoptions.h"
#include "lib/campaign/inference.h"
#include "lib/estimation/campaigns.h"
#include "services/common/sample_messages.h"
#include "services/orchestrator/calls/campaign_run.h"
#include "services/orchestrator/steps/reach_messages.h"

namespace fairseed {
namespace {

using google::protobuf::util::TimeUtil;

// Outsiders whom a known person has brought in are no sign against the outcome.
absl::Status CheckMatches(std::span<const Adopter> adopters,
                          const v1::ReviewCampaignRequest& request, const Graph& graph) {
  const auto others = std::ranges::count(adopters, false, &Adopter::is_seed);
  const auto known = std::ranges::count_if(adopters, [](const Adopter& one) {
    return !one.is_seed && (one.person != Adopter::kNone || one.referrer != Adopter::kNone);
  });
  if (20 * known >= others) return absl::OkStatus();
  const auto stranger = std::ranges::find_if(
      request.outcome(), [&](const v1::Adoption& row) { return !graph.ids().Find(row.id()); });
  return InvalidArgument("the outcome matches almost no one: of its ", others,
                         " people besides the seeds, ", known,
                         " are in the graph. It has ids such as ", Quoted(stranger->id()),
                         ", and the graph such as ", Quoted(graph.ids()[0]));
}

struct Period {
  int64_t start;
  int64_t end;
  bool open;  // Whether anything tells that it is not over.
};

// Also gives a time to the seeds who have none. Nothing unless every row has one.
std::optional<Period> PeriodOf(const v1::ReviewCampaignRequest& request, const LearnedModel* model,
                               std::vector<Adopter>& adopters) {
  if (!std::ranges::all_of(request.outcome(), &v1::Adoption::has_time)) {
    for (Adopter& one : adopters) one.time = 0;
    return std::nullopt;
  }
  // The rows are in order of time.
  const int64_t first =
      adopters[0].time -
      (adopters[0].is_seed || model == nullptr ? 0 : std::llround(model->delays.Quantile(0.01)));
  std::vector<int64_t> told;
  std::vector<int64_t> later;
  for (Adopter& one : adopters) {
    if (one.time == kAtTheStart) one.time = first;
    (one.is_seed ? told : later).push_back(one.time);
  }
  std::ranges::sort(told);
  Period period{told[told.size() / 2], std::max(told.back(), later.empty() ? first : later.back()),
                request.has_as_of() || !later.empty()};
  // The next adoption would have come about as long after the last as that did after those before.
  const size_t recent = std::min<size_t>(later.size(), 4);
  if (recent > 1)
    period.end += (later.back() - later[later.size() - recent]) / static_cast<int64_t>(recent - 1);
  if (request.has_as_of()) period.end = TimeUtil::TimestampToMicroseconds(request.as_of());
  return period;
}

// `chances` are by adopter.
v1::Reach CountAdopters(std::span<const Adopter> adopters, std::span<const double> chances,
                        const Groups& groups) {
  constexpr double kDoubt = 0.025;
  const auto add = [](double chance, double part, Estimate& sum) {
    sum = {sum.value + chance * part, sum.low + (chance > 1 - kDoubt ? chance * part : 0),
           sum.high + (chance > kDoubt ? 1 : chance) * part};
  };
  const Estimate none{0, 0, 0};
  Reach reach{.total = none, .groups = std::vector(groups.size(), none), .converged = true};
  Estimate outsiders = none;
  for (size_t i = 0; i < adopters.size(); ++i) {
    if (adopters[i].person == Adopter::kNone) {
      add(chances[i], 1, outsiders);
      continue;
    }
    groups.ForEachShare(adopters[i].person, [&](GroupId g, double weight) {
      add(chances[i], weight / groups[g].weight(), reach.groups[g]);
      add(chances[i], weight / groups.weight / groups.partitions.size(), reach.total);
    });
  }
  static_cast<Disparity&>(reach) = DisparityOf(reach.groups, groups.Steering());
  v1::Reach message = ToProto(reach, groups);
  message.clear_estimator();
  if (outsiders.value > 0) SetNewcomers(outsiders, message);
  return message;
}

void AddPercentiles(const Tally& campaigns, const Groups& groups,
                    v1::ReviewCampaignResponse& reply) {
  const v1::Reach& caused = reply.caused();
  reply.set_percentile(
      PercentileOf(caused.total().fraction() * groups.weight, campaigns.single[groups.size()]));
  const std::vector<size_t> steering = groups.Steering();
  for (int i = 0; i < caused.groups_size(); ++i) {
    reply.add_group_percentiles(PercentileOf(
        caused.groups(i).fraction() * groups[steering[i]].weight(), campaigns.single[steering[i]]));
  }
  if (caused.groups_size() > 1) {
    reply.set_fairness_percentile(PercentileOf(
        caused.worst_to_best().fraction() * Tally::kRatioUnits, campaigns.single.back()));
  }
}

absl::StatusOr<v1::ReviewCampaignResponse> Review(const v1::ReviewCampaignRequest& request,
                                                  const Campaign& planned,
                                                  std::vector<Adopter> adopters,
                                                  const CallContext& timed) {
  Steps patient = timed.steps;  // A percentile needs all its campaigns.
  patient.time_limit = Steps::Clock::time_point::max();
  const CallContext call{timed.graph, timed.description, patient, timed.extras};
  FS_ASSIGN_OR_RETURN(CampaignRun run, CampaignRun::Begin(planned, call));
  const Groups& groups = *run.campaign().groups;
  std::vector<NodeId> people;
  for (const Adopter& one : adopters) {
    if (one.person != Adopter::kNone) people.push_back(one.person);
  }
  std::ranges::sort(people);
  if (!std::ranges::all_of(groups.partitions,
                           [&](auto& partition) { return SplitHidesGuesses(partition, people); }))
    return InvalidArgument(
        "so few of the adopters are unlabelled that counting them would give away their inferred "
        "groups; leave out ",
        OptionName("audience.infer_groups"));
  if (const int64_t unknown = std::ranges::count(adopters, Adopter::kNone, &Adopter::person);
      unknown > 0)
    AddUnknownIds("adopters", unknown, call.extras.warnings);

  v1::ReviewCampaignResponse reply;
  *reply.mutable_assumptions() = run.assumptions();
  const std::optional<Period> period = PeriodOf(request, run.model(), adopters);
  FS_ASSIGN_OR_RETURN(const Attribution attribution,
                      run.Attribute(adopters, period ? std::optional(period->end) : std::nullopt));
  *reply.mutable_actual() =
      CountAdopters(adopters, std::vector<double>(adopters.size(), 1), groups);
  *reply.mutable_caused() = CountAdopters(adopters, attribution.by_seeds, groups);
  reply.set_active_seeds(std::ranges::count(adopters, true, &Adopter::is_seed));

  FS_ASSIGN_OR_RETURN(internal::Forecast forecast, run.Foresee(planned.given_seeds, 1));
  if (period) reply.set_elapsed_seconds((period->end - period->start) / 1e6);
  const auto& curve = forecast.reach().by_time();
  const auto is_yet_to_come = [&](const v1::Reach::ByTime& point) {
    return point.seconds() >= reply.elapsed_seconds() &&
           point.fraction() < 0.99 * forecast.reach().total().fraction();
  };
  reply.set_running(period && period->open && period->end > period->start &&
                    std::ranges::any_of(curve, is_yet_to_come));
  if (reply.running()) {
    *reply.mutable_final_forecast() = forecast.reach();
    run.SetDeadline(TimeUtil::MicrosecondsToDuration(period->end - period->start));
    FS_ASSIGN_OR_RETURN(forecast, run.Foresee(planned.given_seeds, 1));
  }
  *reply.mutable_forecast() = forecast.reach();
  AddPercentiles(TallyOf(forecast.campaigns()), groups, reply);
  return reply;
}

}  // namespace

absl::StatusOr<Plan<v1::ReviewCampaignResponse>> PlanCall(v1::ReviewCampaignRequest& request,
                                                          const CallGraph& on) {
  v1::EvaluateSeedsRequest& planned = *request.mutable_campaign();
  if (!planned.audience().reached().empty() || !planned.audience().adoptions().empty()) {
    return InvalidArgument(
        "one outcome cannot tell a second wave from the first; review the seeds of both together");
  }
  if (planned.diffusion().has_within() || planned.group_contributions() || planned.people_reach())
    return InvalidArgument(
        "a review takes no ", OptionName("diffusion.within"),
        ", as the outcome's times set its deadline, and gives no contributions or people's reach");
  if (request.outcome().empty()) return InvalidArgument("the outcome lists no one");
  FS_ASSIGN_OR_RETURN(Campaign campaign, Campaign::Resolve(planned, on));
  FS_ASSIGN_OR_RETURN(std::vector<Adopter> adopters,
                      AdoptersOf(on.graph, request.outcome(), campaign.given_seeds, "adopters"));
  FS_RETURN_IF_ERROR(CheckMatches(adopters, request, on.graph));
  const auto is_later = [&](const v1::Adoption& row) {
    return !row.has_time() || row.time() > request.as_of();
  };
  if (request.has_as_of() && (!TimeUtil::IsTimestampValid(request.as_of()) ||
                              std::ranges::any_of(request.outcome(), is_later)))
    return InvalidArgument("with ", OptionName("as_of"),
                           ", every row of the outcome needs a time that is no later");
  return Plan<v1::ReviewCampaignResponse>{
      StepsOf(campaign, {}),
      std::bind_front(Review, std::cref(request), std::move(campaign), std::move(adopters))};
}

}  // namespace fairseed
