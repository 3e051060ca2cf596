// ReviewCampaign.

#include <algorithm>
#include <cmath>
#include <utility>

#include "google/protobuf/util/time_util.h"
#include "lib/base/errors.h"
#include "lib/base/text.h"
#include "lib/campaign/adoptions.h"
#include "lib/campaign/inference.h"
#include "lib/campaign/timeline.h"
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
  const auto known = std::ranges::count_if(adopters, [&](const Adopter& one) {
    return !one.is_seed &&
           (one.person != Adopter::kNone ||
            (one.referrer != Adopter::kNone && adopters[one.referrer].person != Adopter::kNone));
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

// Also gives a time to the seeds who have none. Nothing if no row has one.
std::optional<Period> PeriodOf(const v1::ReviewCampaignRequest& request, const Graph& graph,
                               const LearnedModel* model, std::vector<Adopter>& adopters) {
  if (std::ranges::none_of(adopters, &Adopter::has_time)) return std::nullopt;
  std::optional<int64_t> as_of;
  if (request.has_as_of()) as_of = TimeUtil::TimestampToMicroseconds(request.as_of());
  int64_t end = SettleTimes(adopters, as_of);
  const int64_t start = StartOf(adopters, graph, model != nullptr ? &model->delays : nullptr);
  std::vector<int64_t> later;  // Ascending, as the rows are.
  for (Adopter& one : adopters) {
    if (one.is_seed && !one.has_time()) one.time = start;
    if (!one.is_seed && one.has_time()) later.push_back(one.time);
  }
  // The next adoption would have come about as long after the last as that did after those before.
  if (const int64_t gaps = std::min<int64_t>(std::ssize(later) - 1, 3); gaps > 0 && !as_of)
    end += (later.back() - later.rbegin()[gaps]) / gaps;
  return Period{start, end, as_of || !later.empty()};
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
  const std::optional<Period> period = PeriodOf(request, call.graph, run.model(), adopters);
  FS_ASSIGN_OR_RETURN(const Attribution attribution,
                      run.Attribute(adopters, period ? period->end : 0));
  *reply.mutable_actual() =
      CountAdopters(adopters, std::vector<double>(adopters.size(), 1), groups);
  *reply.mutable_caused() = CountAdopters(adopters, attribution.by_seeds, groups);
  reply.set_active_seeds(std::ranges::count(adopters, true, &Adopter::is_seed));
  if (2 * reply.active_seeds() < std::ssize(planned.given_seeds)) {
    call.extras.warnings.push_back({.kind = Warning::Kind::kSeedsNotListed,
                                    .count = reply.active_seeds(),
                                    .total = std::ssize(planned.given_seeds)});
  }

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
    return row.has_time() && row.time() > request.as_of();
  };
  if (request.has_as_of() && (!TimeUtil::IsTimestampValid(request.as_of()) ||
                              std::ranges::none_of(adopters, &Adopter::has_time) ||
                              std::ranges::any_of(request.outcome(), is_later)))
    return InvalidArgument("with ", OptionName("as_of"),
                           ", the outcome needs times, and none that is later");
  return Plan<v1::ReviewCampaignResponse>{
      StepsOf(campaign, {}),
      std::bind_front(Review, std::cref(request), std::move(campaign), std::move(adopters))};
}

}  // namespace fairseed
