#include "lib/campaign/quotas.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/selection_options.h"
#include "lib/graph/people.h"
#include "lib/selection/objective/room.h"

namespace fairseed {
namespace {

std::string NameValue(const Attribute& attribute, size_t value) {
  return absl::StrCat(Quoted(attribute.name), " ", Quoted(attribute.values[value]));
}

absl::Status FindCheapest(const Attribute& attribute, SeedRules& rules) {
  ValueQuotas& quotas = rules.quotas;
  if (quotas.min == 0) return absl::OkStatus();
  std::vector<std::vector<NodeId>> allowed(quotas.values);
  for (NodeId node = 0; node < attribute.codes.size(); ++node) {
    if (attribute.codes[node] >= 0 && rules.Allows(node))
      allowed[attribute.codes[node]].push_back(node);
  }
  for (size_t value = 0; value < quotas.values; ++value) {
    std::vector<NodeId>& people = allowed[value];
    if (people.size() < quotas.min) {
      return InvalidArgument("the quota's least number of seeds is ", quotas.min,
                             ", and of the people with ", NameValue(attribute, value), " only ",
                             people.size(), " may be seeds");
    }
    const auto end = people.begin() + quotas.min;
    std::ranges::partial_sort(people, end, {},
                              [&](NodeId node) { return std::pair(rules.Cost(node), node); });
    quotas.cheapest.insert(quotas.cheapest.end(), people.begin(), end);
  }
  return absl::OkStatus();
}

absl::Status CheckRoom(const Attribute& attribute, const SeedRules& rules) {
  const ValueQuotas& quotas = rules.quotas;
  std::vector<size_t> required(quotas.values + 1);
  for (const NodeId node : rules.required) {
    const int32_t value = attribute.codes[node];
    if (++required[value + 1] > quotas.max && value >= 0) {
      return InvalidArgument("the quota allows ", quotas.max, " seeds with ",
                             NameValue(attribute, value),
                             ", and more such people must be seeds or are engaged");
    }
  }
  const Room room(rules, rules.required);
  if (const size_t needed = rules.required.size() + room.owed(); needed > rules.k) {
    return InvalidArgument("the quota needs ", quotas.min, " seeds for each of the ", quotas.values,
                           " values of ", Quoted(attribute.name), ", which makes ", needed,
                           " in all, and k is ", rules.k);
  }
  if (room.spare_money() >= 0) return absl::OkStatus();
  const auto cost_of = [&](size_t value) {
    return rules.Cost(std::span(quotas.cheapest).subspan(value * quotas.min, quotas.min));
  };
  const size_t dearest = std::ranges::max(std::views::iota(size_t{0}, quotas.values), {}, cost_of);
  return InvalidArgument("the cheapest seeds that meet the quota cost ",
                         (rules.budget - room.spare_money()) / kCostUnits,
                         ", which is over the budget; those with ", NameValue(attribute, dearest),
                         " alone cost ", cost_of(dearest) / kCostUnits);
}

absl::Status SetQuotas(const Attribute& attribute, size_t min, size_t max, SeedRules& rules) {
  ValueQuotas& quotas = rules.quotas = {attribute.codes, attribute.values.size(), min, max};
  FS_RETURN_IF_ERROR(FindCheapest(attribute, rules));
  FS_RETURN_IF_ERROR(CheckRoom(attribute, rules));
  quotas.spares = quotas.cheapest;
  if (rules.has_budget()) return absl::OkStatus();
  quotas.spares = TakeInOrder(FreeChoices(attribute.codes.size(), rules), rules);
  if (quotas.spares.size() == rules.k) return absl::OkStatus();
  return InvalidArgument("k is ", rules.k, ", and at most ", quotas.max, " seeds for each of the ",
                         quotas.values, " values of ", Quoted(attribute.name), " allow only ",
                         quotas.spares.size());
}

}  // namespace

absl::Status AddQuotas(const Graph& graph, const v1::Constraints::Quota& quota, SeedRules& rules) {
  FS_ASSIGN_OR_RETURN(const Attribute* attribute, RequireAttribute(graph, quota.attribute()));
  if (quota.min() < 0 || (quota.has_max() && quota.max() < quota.min()) ||
      (quota.min() == 0 && !quota.has_max()))
    return InvalidArgument(
        "a quota needs a least or a most number of seeds, from 0, and in that order");
  return SetQuotas(*attribute, quota.min(), quota.has_max() ? quota.max() : SIZE_MAX, rules);
}

void AddClusterQuotas(std::vector<int32_t> clusters, SeedRules& rules) {
  const size_t count = std::ranges::max(clusters) + 1;
  const Attribute attribute{.values = std::vector<std::string>(count),
                            .codes = std::move(clusters)};
  const size_t even = count == 0 ? 0 : (rules.k - rules.required.size()) / count;
  for (size_t least = even; least > 0; least = least * 3 / 4) {
    if (SetQuotas(attribute, least, SIZE_MAX, rules).ok()) return;
  }
  rules.quotas = {};
}

}  // namespace fairseed
