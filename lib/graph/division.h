// What divides an audience into groups: one attribute, or the combinations of several. Private to
// groups.cc.
#ifndef FAIRSEED_LIB_GRAPH_DIVISION_H_
#define FAIRSEED_LIB_GRAPH_DIVISION_H_

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "lib/graph/graph.h"
#include "lib/graph/guesses.h"

namespace fairseed {

class Division {
 public:
  // The attributes and the guesses must outlive it.
  Division(std::vector<const Attribute*> parts, std::span<const Guesses> guesses);

  // Of several parts: the combinations that someone has, and blank for anyone who lacks a value.
  const Attribute& attribute() const { return parts_.size() == 1 ? *parts_[0] : combined_; }

  // Values of attribute() with weights in proportion to their probability, for someone who is blank
  // in it. The parts count as independent. Empty without guesses, or if they allow no combination.
  using Chances = std::vector<std::pair<int32_t, double>>;
  Chances ChancesOf(NodeId node) const;

 private:
  Chances ChancesOfPart(size_t part, NodeId node) const;

  std::vector<const Attribute*> parts_;
  std::vector<const Guesses*> guesses_;  // By part; null where there are none.
  Attribute combined_;
  // For each part after the first: from the combination so far and the part's value, to the next.
  std::vector<std::map<std::pair<int32_t, int32_t>, int32_t>> combinations_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_DIVISION_H_
