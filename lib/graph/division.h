// What divides an audience into groups: one attribute, or the combinations of several. Private to
// groups.cc.
#ifndef FAIRSEED_LIB_GRAPH_DIVISION_H_
#define FAIRSEED_LIB_GRAPH_DIVISION_H_

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/graph/graph.h"
#include "lib/graph/guesses.h"

namespace fairseed {

class Division {
 public:
  // The attributes and the guesses must outlive it. Unless it `infers`, it ignores the guesses.
  Division(std::vector<const Attribute*> parts, bool infers, std::span<const Guesses> guesses);

  // INVALID_ARGUMENT if the parts have too many combinations to infer.
  static absl::Status CheckCombinations(std::span<const Attribute* const> parts);

  // Of several parts: the combinations that someone has, or all if it infers. It is blank for
  // anyone who lacks a value.
  const Attribute& attribute() const { return parts_.size() == 1 ? *parts_[0] : combined_; }

  // If the node is guessed at, divides its weight by calls of add(value of attribute(), part), the
  // same each time, and returns true. The parts count as independent.
  bool Share(NodeId node, uint32_t weight, absl::FunctionRef<void(int32_t, uint32_t)> add) const;

  // Over the whole graph; 1 without guesses.
  double PeopleForEachLabel() const;

 private:
  // Values, with weights in proportion to their probability.
  using Chances = std::vector<std::pair<int32_t, double>>;
  Chances ChancesOf(NodeId node) const;
  Chances ChancesOfPart(size_t part, NodeId node) const;

  std::vector<const Attribute*> parts_;
  std::vector<const Guesses*> guesses_;  // By part; null where there are none.
  Attribute combined_;
  // For each part after the first: from the combination so far and the part's value, to the next.
  std::vector<std::map<std::pair<int32_t, int32_t>, int32_t>> combinations_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_DIVISION_H_
