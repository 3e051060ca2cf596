#include "services/orchestrator/steps/reach_messages.h"

#include <functional>
#include <numeric>

#include "lib/campaign/inference.h"
#include "lib/estimation/campaigns.h"
#include "services/common/sample_messages.h"

namespace fairseed {
namespace {

template <typename Message>
void Fill(Message& message, const Estimate& estimate) {
  message.set_fraction(estimate.value);
  message.mutable_interval()->set_low(estimate.low);
  message.mutable_interval()->set_high(estimate.high);
}

v1::GroupReach GroupMessage(const Group& group) {
  v1::GroupReach message;
  message.set_attribute(group.attribute);
  message.set_value(group.value);
  message.set_size(group.size());
  message.set_kind(group.kind == Group::Kind::kPooled    ? v1::GroupReach::KIND_POOLED
                   : group.kind == Group::Kind::kUnknown ? v1::GroupReach::KIND_UNKNOWN
                                                         : v1::GroupReach::KIND_VALUE);
  message.set_audit(group.audit);
  return message;
}

// Calls visit(a group's place, its message) for each group that the reach lists.
template <typename Visit>
void ForEachListed(const Groups& groups, v1::Reach& reach, const Visit& visit) {
  auto steering = reach.mutable_groups()->begin();
  auto other = reach.mutable_other_groups()->begin();
  for (size_t g = 0; g < groups.size(); ++g) {
    if (groups[g].kind != Group::Kind::kEveryone)
      visit(g, *(groups[g].steers ? steering : other)++);
  }
}

}  // namespace

v1::Estimate ToProto(const Estimate& estimate) {
  v1::Estimate message;
  Fill(message, estimate);
  return message;
}

v1::Reach ToProto(const Reach& reach, const Groups& groups, const Reach* credible) {
  const auto fill = [&](auto& to, const auto& of) {
    Fill(to, std::invoke(of, reach));
    if (credible == nullptr) return;
    to.mutable_credible_interval()->set_low(std::invoke(of, *credible).low);
    to.mutable_credible_interval()->set_high(std::invoke(of, *credible).high);
  };
  v1::Reach message;
  fill(*message.mutable_total(), &Reach::total);
  message.set_estimator(ToProto(reach.flow));
  message.set_samples(reach.samples);
  message.set_converged(reach.converged);
  message.set_time_limited((credible ? *credible : reach).time_limited);
  message.set_audience_size(groups.people);
  const auto describe = [&](size_t g) {
    v1::GroupReach group = GroupMessage(groups[g]);
    fill(group, [g](const Reach& of) { return of.groups[g]; });
    const double share = static_cast<double>(groups[g].weight()) / groups.weight;
    if (reach.total.value > 0)
      group.set_share_difference(share * (reach.groups[g].value / reach.total.value - 1));
    return group;
  };
  for (size_t g = 0; g < groups.size(); ++g) {
    if (groups[g].kind == Group::Kind::kEveryone) continue;
    *(groups[g].steers ? message.add_groups() : message.add_other_groups()) = describe(g);
  }
  if (message.groups().empty()) return message;
  fill(*message.mutable_gap(), &Reach::gap);
  fill(*message.mutable_worst_to_best(), &Reach::ratio);
  fill(*message.mutable_worst_group() = describe(reach.worst), &Reach::least);
  if (!reach.cascade_gaps.empty()) {
    message.mutable_cascade_gap()->set_low(reach.cascade_gaps[0]);
    message.mutable_cascade_gap()->set_median(reach.cascade_gaps[1]);
    message.mutable_cascade_gap()->set_high(reach.cascade_gaps[2]);
  }
  return message;
}

void AddLeftOut(std::span<const float> chances, const Groups& groups, v1::Reach& reach) {
  constexpr float kLeftOutBelow = 0.01F;
  std::vector<NodeId> nodes;
  for (NodeId node = 0; node < chances.size(); ++node) {
    if (chances[node] < kLeftOutBelow) nodes.push_back(node);
  }
  const std::vector<double> left_out = groups.PeopleIn(nodes);
  std::vector<bool> shown(groups.partitions.size());
  for (size_t i = 0; i < shown.size(); ++i)
    shown[i] = SplitHidesGuesses(groups.partitions[i], nodes);
  ForEachListed(groups, reach, [&](size_t g, v1::GroupReach& message) {
    if (shown[groups[g].partition])
      message.set_left_out(std::min(left_out[g] / groups[g].people, 1.0));
  });
  reach.set_left_out(std::accumulate(left_out.begin(), left_out.end(), 0.0) / shown.size() /
                     groups.people);
}

void AddDeparted(std::span<const float> present, const Groups& groups, v1::Reach& reach) {
  if (present.empty()) return;
  std::vector<double> departed(groups.size());
  for (NodeId node = 0; node < present.size(); ++node) {
    groups.ForEachShare(node, [&](GroupId g, double part) {
      departed[g] += (1 - present[node]) * part / groups.WeightOf(node);
    });
  }
  ForEachListed(groups, reach, [&](size_t g, v1::GroupReach& message) {
    message.set_departed(std::min(departed[g] / groups[g].people, 1.0));
  });
}

void SetNewcomers(const Estimate& people, v1::Reach& reach) {
  reach.mutable_newcomers()->set_people(people.value);
  reach.mutable_newcomers()->set_low(people.low);
  reach.mutable_newcomers()->set_high(people.high);
}

void AddCampaignRanges(const Tally& campaigns, const Groups& groups, v1::Reach& reach) {
  if (campaigns.single.empty()) return;
  const auto set = [&](size_t list, double weight, auto& message) {
    const auto [low, high] = CampaignRange(campaigns.single[list]);
    message.mutable_campaign_range()->set_low(low / weight);
    message.mutable_campaign_range()->set_high(high / weight);
  };
  set(groups.size(), groups.weight, *reach.mutable_total());
  ForEachListed(groups, reach, [&](size_t g, v1::GroupReach& message) {
    set(g, groups[g].weight(), message);
    const v1::GroupReach& worst = reach.worst_group();
    if (groups[g].steers && worst.attribute() == message.attribute() &&
        worst.value() == message.value())
      set(g, groups[g].weight(), *reach.mutable_worst_group());
  });
}

}  // namespace fairseed
