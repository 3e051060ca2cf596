#include "lib/selection/objective/room.h"

#include <algorithm>

namespace fairseed {

Room::Room(const SeedRules& rules, std::span<const NodeId> seeds)
    : rules_(rules), counts_(quotas_.values) {
  if (rules.has_budget() && owed_ > 0) {
    reserves_.resize(quotas_.values);
    taken_.resize(quotas_.cheapest.size());
    for (size_t value = 0; value < quotas_.values; ++value) SetAside(value);
  }
  for (const NodeId seed : seeds) Add(seed);
}

void Room::Change(NodeId node, bool add) {
  size_ = add ? size_ + 1 : size_ - 1;
  money_ += add ? -rules_.Cost(node) : rules_.Cost(node);
  const int32_t value = ValueOf(node);
  if (value < 0) return;
  if (add) {
    owed_ -= counts_[value]++ < quotas_.min;
  } else {
    owed_ += --counts_[value] < quotas_.min;
  }
  if (reserves_.empty()) return;
  for (size_t i = value * quotas_.min; i < (value + 1) * quotas_.min; ++i) {
    if (quotas_.cheapest[i] == node) taken_[i] = add;
  }
  SetAside(value);
}

void Room::SetAside(size_t value) {
  Reserve& reserve = reserves_[value];
  reserved_ -= reserve.sum;
  reserve = {};
  for (size_t i = value * quotas_.min, count = counts_[value]; count < quotas_.min; ++i) {
    if (taken_[i]) continue;
    reserve.dearest = rules_.Cost(quotas_.cheapest[i]);
    reserve.sum += reserve.dearest;
    ++count;
  }
  reserved_ += reserve.sum;
}

}  // namespace fairseed
