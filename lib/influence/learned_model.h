// What a log teaches about who sways whom at its end. It is all that is stored of a learning: the
// probabilities for any category, and draws (posterior.h), are made from it when needed.
//
// An arc's probability is its rate, times factors for its sender, its receiver and itself, times
// the chance that its receiver has not left. Arcs that only a referral shows are known because they
// worked, so they tell where a sender's word goes but not how much of it: their rates are shares of
// a pull of their own.
#ifndef FAIRSEED_LIB_INFLUENCE_LEARNED_MODEL_H_
#define FAIRSEED_LIB_INFLUENCE_LEARNED_MODEL_H_

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/graph.h"
#include "lib/influence/delays.h"
#include "lib/influence/pulls.h"

namespace fairseed {

// The upper half of a float, which is within 0.4%.
class Rate {
 public:
  Rate() = default;
  Rate(double value)  // NOLINT(google-explicit-constructor)
      : bits_((std::bit_cast<uint32_t>(static_cast<float>(value)) + 0x8000) >> 16) {}
  operator float() const {  // NOLINT(google-explicit-constructor)
    return std::bit_cast<float>(uint32_t{bits_} << 16);
  }

 private:
  uint16_t bits_ = 0;
};

struct LearnedModel {
  struct ArcCount {
    ArcId arc;
    float count;
  };

  // The posterior's mean, over Graph::out(). `category` is as for Pulls::Of.
  std::vector<float> ArcProbabilities(const Graph& graph, int32_t category) const;

  size_t MemoryBytes() const;

  std::vector<Rate> rates;           // By arc.
  std::vector<ArcCount> arc_counts;  // Ascending: the adoptions that an arc has caused, if any.
  double arc_dispersion = 0;
  std::vector<Tallied> receivers;  // By person.
  double receiver_dispersion = 0;
  Pulls senders;                // A factor on the rates of the edge table's arcs.
  Pulls referrers;              // People brought in over the other arcs. May be empty.
  Pulls newcomers;              // People brought in from outside the graph. May be empty.
  std::vector<float> present;   // By person; empty if no one leaves.
  std::vector<float> as_seeds;  // The same, but lower for those who were never seen.
  // The variance of the logarithm of a factor that is common to all pulls.
  double level_doubt = 0;
  double presence_doubt = 0;  // The same for the chances of being there.

  Delays delays;
  double virality_dispersion = 0;  // The variance of an item's factor on all its arcs.
  double leaving = 0;              // The hazard that someone leaves, by the microsecond.
  // Shares of the log's adoptions. The rest were unprompted.
  double influenced = 0;
  double by_taste = 0;
};

// The stored form, version 1, holds the fields in order.
std::string EncodeLearnedModel(const LearnedModel& model);
// DATA_LOSS if `bytes` are damaged, or of another graph.
absl::StatusOr<LearnedModel> DecodeLearnedModel(std::string_view bytes, const Graph& graph);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_INFLUENCE_LEARNED_MODEL_H_
