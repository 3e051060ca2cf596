#include "services/orchestrator/steps/score_seeds.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lib/base/status_macros.h"
#include "lib/campaign/convert.h"
#include "lib/campaign/scenario.h"
#include "lib/estimation/campaigns.h"
#include "lib/estimation/guessed_reach.h"
#include "lib/estimation/newcomers.h"
#include "lib/estimation/uncertainty.h"
#include "services/common/sample_messages.h"
#include "services/orchestrator/steps/reach_messages.h"

namespace fairseed {

absl::StatusOr<internal::Forecast> ScoreSeeds(const SampleSource& source,
                                              const internal::SimulateRequest& request,
                                              const Scoring& scoring, const LearnedModel* learned,
                                              const Control& control) {
  const Graph& graph = source.graph();
  const Groups& groups = source.groups();
  // Reach in which people stand for newcomers only judges plans, and is never shown.
  const bool shown = request.grouping().newcomers().empty();
  const bool inferred = shown && groups.inferred();
  if (!shown) learned = nullptr;
  const bool has_newcomers = learned != nullptr && !learned->newcomers.empty();
  const v1::DiffusionOptions& diffusion = request.scenario().diffusion();
  const double deadline = diffusion.has_within()
                              ? diffusion.within().seconds() + diffusion.within().nanos() / 1e9
                              : INFINITY;
  EstimateOptions options = FromProto(scoring.options, scoring.random_seed);
  options.accuracy = scoring.accuracy;
  options.detail = {
      .by_person = scoring.own || inferred || has_newcomers,
      .by_seed = scoring.own,
      .in_groups = scoring.group_contributions,
      .by_draw = learned != nullptr,
      .by_time = learned != nullptr && (scoring.own || (has_newcomers && diffusion.has_within()))};
  options.campaigns = scoring.own;
  options.finely_traced = scoring.people_reach;
  FS_ASSIGN_OR_RETURN(Reach reach,
                      EstimateReach(source, ToVector(request.seeds()), options, control));
  FS_ASSIGN_OR_RETURN(const auto reached,
                      ListFromBits(request.scenario().reached(), graph.num_nodes()));

  internal::Forecast forecast;
  const Tally& traced = reach.traced;
  for (const double share : ContributionsOf(traced, groups, scoring.group_contributions))
    forecast.add_contributions(share);
  if (scoring.people_reach)
    *forecast.mutable_chances() =
        ToProto(Tally{.samples = traced.samples, .person_hits = traced.person_hits});
  Reach credible = learned != nullptr ? WidenByDraws(reach, groups) : reach;
  std::vector<float> chances =
      ChancesOf(traced, options.detail.by_person ? graph.num_nodes() : 0, {});
  Estimate newcomers;
  if (has_newcomers) {
    FS_ASSIGN_OR_RETURN(const int32_t category, FindCategory(graph, diffusion.category()));
    // Each brings them in as they do the graph's people: as virally, and after as long.
    std::vector<float> pulling = chances;
    for (const auto& spreader : request.scenario().spreaders())
      pulling[spreader.node()] *= 1 - learned->delays.ShareBefore(spreader.age());
    const double factor =
        (request.scenario().has_virality() ? request.scenario().virality() : 1) *
        (diffusion.has_within() ? ShareInTime(CurveOf(traced, deadline), learned->delays, deadline)
                                : 1);
    for (float& chance : pulling) chance *= factor;
    newcomers = EstimateNewcomers(learned->newcomers, category, pulling, credible.total);
  }
  for (const NodeId person : chances.empty() ? std::vector<NodeId>() : reached) chances[person] = 1;
  if (inferred && scoring.hides_guesses) {
    // The chances are those of the traced cascades, which are fewer than the total's.
    const double noise =
        Summarize(traced, Flow::kForward, groups, options.accuracy.delta).total.margin();
    HideGuesses(groups, chances, noise + credible.total.margin() - reach.total.margin(), credible);
    HideGuesses(groups, chances, noise, reach);
  } else if (inferred) {
    WidenByGuesses(graph.in(), groups, chances, scoring.random_seed, credible);
  }

  v1::Reach& message = *forecast.mutable_reach();
  message = ToProto(reach, groups, learned != nullptr || inferred ? &credible : nullptr);
  forecast.set_time_limited(message.time_limited());
  if (scoring.own && traced.samples >= kCascadesForChances) AddLeftOut(chances, groups, message);
  if (learned != nullptr) AddDeparted(learned->present, groups, message);
  if (has_newcomers) SetNewcomers(newcomers, message);
  if (!scoring.own) return forecast;
  AddCampaignRanges(reach.campaigns, groups, message);
  *forecast.mutable_campaigns() = ToProto(reach.campaigns);
  // The traced cascades give the curve its shape. At the start it has the seeds alone, who do not
  // scale with the difference between those cascades' total and the estimate.
  const std::vector<ByThen> curve = CurveOf(traced, deadline);
  for (const auto [seconds, share] : curve) {
    const double first = curve[0].share;
    const double start =
        std::min(first * traced.total.sum / traced.samples / groups.weight, reach.total.value);
    v1::Reach::ByTime& point = *message.add_by_time();
    point.set_seconds(seconds);
    point.set_fraction(
        std::lerp(start, reach.total.value, first < 1 ? (share - first) / (1 - first) : 1));
  }
  return forecast;
}

}  // namespace fairseed
