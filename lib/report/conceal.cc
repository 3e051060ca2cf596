#include "lib/report/conceal.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/text.h"
#include "lib/campaign/marks.h"
#include "lib/graph/names.h"
#include "lib/report/repeats.h"
#include "lib/report/sweep.h"
#include "lib/report/warning_text.h"

namespace fairseed {
namespace {

using Warnings = google::protobuf::RepeatedPtrField<std::string>;

// Says whether it erased any.
template <typename Field, typename Test>
bool EraseIf(Field& field, const Test& test) {
  const int before = field.size();
  field.erase(std::remove_if(field.begin(), field.end(), test), field.end());
  return field.size() < before;
}

bool ConcealFilters(google::protobuf::RepeatedPtrField<v1::PeopleFilter>& filters,
                    const Discretion& discretion) {
  bool changed = false;
  for (v1::PeopleFilter& filter : filters) {
    changed |= EraseIf(*filter.mutable_values(), [&](const std::string& value) {
      return discretion.Hides(discretion.people_with(filter.attribute(), value));
    });
  }
  return changed;
}

// Each of these two says whether the request lost anything.
bool ConcealPeople(v1::FindFairSeedsRequest& request, const Discretion& discretion) {
  const size_t before = request.ByteSizeLong();
  if (request.has_audience()) request.mutable_audience()->clear_adoptions();  // With their times.
  ClearMarked(request, v1::HOLDS_PERSON);
  if (!discretion.names_seeds) ClearMarked(request, v1::HOLDS_SEED);
  if (request.has_constraints())
    ConcealFilters(*request.mutable_constraints()->mutable_exclude_where(), discretion);
  return request.ByteSizeLong() < before;
}

bool ConcealPeople(v1::EvaluateSeedsRequest& request, const Discretion& discretion) {
  if (!discretion.names_seeds) request.clear_seeds();
  const bool named = ClearMarked(request, v1::HOLDS_PERSON);
  if (request.has_audience()) request.mutable_audience()->clear_adoptions();
  return named || !discretion.names_seeds;
}

// Says whether the request lost anything.
template <typename Request>
bool ConcealRequest(Request& request, const WithheldGroups& withheld,
                    const Discretion& discretion) {
  bool abridged = ConcealPeople(request, discretion);
  if (request.has_audience())
    abridged |= ConcealFilters(*request.mutable_audience()->mutable_filters(), discretion);
  if constexpr (requires { request.targets(); }) {
    if (!request.has_targets()) return abridged;
    abridged |= EraseIf(*request.mutable_targets()->mutable_floors(), [&](const auto& floor) {
      return std::ranges::any_of(withheld.small, [&](const v1::GroupReach& group) {
        return SameName(Trim(floor.value()), group.value());
      });
    });
  }
  return abridged;
}

// Whether it says anything of a withheld group, by itself or as one of all the groups.
bool Concerns(const Warning& warning, const WithheldGroups& withheld) {
  using enum Warning::Kind;
  const auto is_its_group = [&](const v1::GroupReach& group) {
    return group.attribute() == warning.group.attribute() && group.value() == warning.group.value();
  };
  switch (warning.kind) {
    case kTinyGroup:
    case kUnreachedGroup:
      return std::ranges::any_of(withheld.small, is_its_group) ||
             std::ranges::any_of(withheld.merged, is_its_group);
    case kPooledGroup:
    case kUnknownsTrail:
    case kMoreGroupsThanSeeds:
    case kNotEveryGroupReached:
    case kOnlyInEdges:  // They may be all of the group of unknowns.
      return !withheld.small.empty();
    case kImportNote:
    case kOnlyInNodes:
    case kOptionsIgnored:
    case kSelectionCapped:
    case kSimulationCapped:
    case kTimeLimited:
    case kShortFrontier:
    case kLogAgainstDirection:
    case kBacktestMissed:
    case kCoarseTimes:
    case kRepeatedSeeds:
    case kSeedsReachedBefore:
    case kSeedsNotListed:
    case kUnknownIds:
    case kUnknownValues:
    case kNoCritics:
    case kLinksMayBeSeen:
    case kMissingVectors:
      break;
  }
  return false;
}

// Those who went may have opted out, and are never named.
void ConcealChanges(v1::PlanChanges& changes, const Omissions& omissions,
                    const Discretion& discretion) {
  for (std::string& id : *changes.mutable_went()) id.clear();
  for (std::string& id : *changes.mutable_came()) {
    if (!discretion.names_seeds) id.clear();
  }
  if (!omissions.groups) return;
  changes.clear_gain();
  changes.clear_forgone();
}

// Conceals the parts of one reply, and remembers what it took out. All its Reaches have the same
// groups.
class Concealer {
 public:
  explicit Concealer(const Discretion& discretion) : discretion_(discretion) {}

  void ConcealReach(v1::Reach& reach) {
    if (discretion_.shows_small_groups) return;
    withheld_ = WithholdSmallGroups(reach);
    omissions_.groups = !withheld_.small.empty();
  }

  // For a MethodResult, and for a reply that has the same fields.
  template <typename Result>
  void ConcealResult(Result& result) {
    if (!discretion_.names_seeds) {
      for (v1::Seed& seed : *result.mutable_seeds()) seed.Clear();
    }
    if (discretion_.shows_small_groups) return;
    ConcealReach(*result.mutable_reach());
    if constexpr (requires { result.reach_at_half(); }) {
      if (result.has_reach_at_half()) WithholdSmallGroups(*result.mutable_reach_at_half());
    }
    if constexpr (requires { result.targets(); }) {
      omissions_.targets |= EraseIf(*result.mutable_targets(), [&](const v1::TargetResult& target) {
        return Discloses(target, withheld_);
      });
    }
  }

  // The request and the warnings, after all the results.
  template <typename Reply, typename Request>
  Omissions Finish(Reply& reply, Request& request, std::vector<Warning> all) const {
    Warnings& warnings = *reply.mutable_warnings();
    std::erase_if(all, [&](const Warning& warning) { return Concerns(warning, withheld_); });
    ConcealImport(*reply.mutable_graph(), std::move(all), warnings, discretion_);
    for (v1::GroupInference& inference : *reply.mutable_assumptions()->mutable_inferred_groups())
      EraseIf(*inference.mutable_values(),
              [&](auto& value) { return discretion_.Hides(value.labelled()); });
    if (omissions_.groups) {
      warnings.Add(absl::StrCat(
          "Groups of fewer than five people are not shown",
          withheld_.merged.empty()
              ? ""
              : ". Where subtraction from the total would reveal them, they are merged into the "
                "largest group",
          ". The worst group and the gap are those of the groups that are shown."));
    }
    if (omissions_.targets)
      warnings.Add("Targets whose results would reveal such a group's reach are not shown.");
    if (!discretion_.names_seeds) {
      warnings.Add(
          "This report names no one. The flag `--report-seeds`, or `report.seeds` in the API, "
          "lists "
          "the seeds.");
    }
    if (ConcealRequest(request, withheld_, discretion_)) {
      warnings.Add(
          "The `request` below leaves out people's ids, or values that fewer than five people "
          "have.");
    }
    return omissions_;
  }

 private:
  const Discretion& discretion_;
  WithheldGroups withheld_;
  Omissions omissions_;
};

}  // namespace

void ConcealImport(v1::Graph& graph, std::vector<Warning> all, Warnings& warnings,
                   const Discretion& discretion) {
  if (!graph.name().empty() && !graph.temporary())  // Its upload has told of those.
    std::erase_if(all, [](const Warning& warning) { return IsAboutImport(CodeOf(warning.kind)); });
  const size_t notes = std::erase_if(
      all, [](const Warning& warning) { return warning.kind == Warning::Kind::kImportNote; });
  warnings.Clear();
  for (Warning& warning : all) {
    warning.ids.clear();
    warnings.Add(SentenceOf(warning));
  }
  if (notes > 0)
    warnings.Add(
        "The import left notes on the input files. They may name people, so only the full reply "
        "has them.");
  if (!graph.import_options().keep().empty() &&
      ConcealFilters(*graph.mutable_import_options()->mutable_keep(), discretion)) {
    warnings.Add(
        "Values that fewer than five people have are left out of the filters in `keep` below.");
  }
}

Omissions Conceal(v1::FindFairSeedsResponse& reply, const std::vector<Warning>& warnings,
                  const Discretion& discretion) {
  Concealer concealer(discretion);
  concealer.ConcealResult(reply);
  for (v1::MethodResult& other : *reply.mutable_comparisons()) concealer.ConcealResult(other);
  for (v1::MethodResult& point : *reply.mutable_frontier()) concealer.ConcealResult(point);
  if (reply.has_own_seeds()) concealer.ConcealResult(*reply.mutable_own_seeds());
  if (reply.has_middle_course())
    concealer.ConcealResult(*reply.mutable_middle_course()->mutable_result());
  const Omissions omissions = concealer.Finish(reply, *reply.mutable_request(), warnings);
  if (reply.has_changes()) ConcealChanges(*reply.mutable_changes(), omissions, discretion);
  if (omissions.groups) {  // These are about all the groups together, and so may be a withheld
                           // one's own figure.
    reply.clear_certificate();
    reply.clear_middle_course();
  }
  return omissions;
}

Omissions Conceal(v1::EvaluateSeedsResponse& reply, const std::vector<Warning>& warnings,
                  const Discretion& discretion) {
  Concealer concealer(discretion);
  concealer.ConcealResult(reply);
  return concealer.Finish(reply, *reply.mutable_request(), warnings);
}

Omissions Conceal(v1::CompareMethodsResponse& reply, const std::vector<Warning>& warnings,
                  const Discretion& discretion) {
  Concealer concealer(discretion);
  for (auto& curve : *reply.mutable_curves()) {
    for (v1::MethodResult& point : *curve.mutable_points()) concealer.ConcealResult(point);
    for (auto& run : *curve.mutable_further_runs()) {
      for (v1::MethodResult& point : *run.mutable_points()) concealer.ConcealResult(point);
    }
    SetSpreads(curve);
  }
  SetReturns(reply.request(), reply);
  return concealer.Finish(reply, *reply.mutable_request()->mutable_campaign(), warnings);
}

Omissions Conceal(v1::ReviewCampaignResponse& reply, const std::vector<Warning>& warnings,
                  const Discretion& discretion) {
  Concealer concealer(discretion);
  if (reply.has_final_forecast()) concealer.ConcealReach(*reply.mutable_final_forecast());
  for (v1::Reach* reach :
       {reply.mutable_actual(), reply.mutable_caused(), reply.mutable_forecast()})
    concealer.ConcealReach(*reach);
  reply.mutable_request()->clear_outcome();
  const Omissions omissions =
      concealer.Finish(reply, *reply.mutable_request()->mutable_campaign(), warnings);
  if (omissions.groups) {
    reply.clear_group_percentiles();
    reply.clear_fairness_percentile();
  }
  return omissions;
}

}  // namespace fairseed
