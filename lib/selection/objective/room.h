// What the rules leave for further seeds, beside some that have been chosen.
//
// Places, and under a budget money, are set aside for each value that is short of its quota. So
// seeds who fit can always be completed, in whatever order they come. Without a budget they form a
// matroid (El Halabi et al. 2020, Fairness in Streaming Submodular Maximization).
#ifndef FAIRSEED_LIB_SELECTION_OBJECTIVE_ROOM_H_
#define FAIRSEED_LIB_SELECTION_OBJECTIVE_ROOM_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/selection/objective/rules.h"

namespace fairseed {

class Room {
 public:
  // `rules` must outlive it.
  Room(const SeedRules& rules, std::span<const NodeId> seeds);

  // Neither checks the rules.
  void Add(NodeId node) { Change(node, true); }
  void Remove(NodeId node) { Change(node, false); }

  // Whether the node's value is short of its least number of seeds.
  bool Owes(NodeId node) const {
    const int32_t value = ValueOf(node);
    return value >= 0 && counts_[value] < quotas_.min;
  }
  // Whether k and the quotas allow one more seed like this one, and whether the budget does too.
  bool HasPlace(NodeId node) const {
    const int32_t value = ValueOf(node);
    return (value < 0 || counts_[value] < quotas_.max) && (Owes(node) || size_ + owed_ < rules_.k);
  }
  bool Fits(NodeId node) const {
    const int64_t freed = !reserves_.empty() && Owes(node) ? reserves_[ValueOf(node)].dearest : 0;
    return rules_.Cost(node) <= spare_money() + freed && HasPlace(node);
  }

  size_t owed() const { return owed_; }  // The seeds that the quotas still need.
  int64_t money() const { return money_; }
  int64_t spare_money() const { return money_ - reserved_; }  // Beyond what those will cost.

 private:
  // For the cheapest people who would fill one value's quota.
  struct Reserve {
    int64_t sum = 0;
    int64_t dearest = 0;
  };

  int32_t ValueOf(NodeId node) const {
    return counts_.empty() ? Attribute::kBlank : quotas_.value_of[node];
  }
  void Change(NodeId node, bool add);
  void SetAside(size_t value);

  const SeedRules& rules_;
  const ValueQuotas& quotas_ = rules_.quotas;
  size_t size_ = 0;
  size_t owed_ = quotas_.values * quotas_.min;
  int64_t money_ = rules_.budget;
  int64_t reserved_ = 0;
  std::vector<uint32_t> counts_;   // Of seeds, by value.
  std::vector<Reserve> reserves_;  // By value; empty unless there are a budget and a least number.
  std::vector<bool> taken_;        // For each of the quotas' cheapest.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SELECTION_OBJECTIVE_ROOM_H_
