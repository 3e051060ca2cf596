// The methods of choosing seeds. Each is a row of the table in method_table.cc, which says what it
// respects and what it trains, and a file in methods/, which selects. Nothing else tests which one
// it has.
#ifndef FAIRSEED_LIB_CAMPAIGN_METHOD_TABLE_H_
#define FAIRSEED_LIB_CAMPAIGN_METHOD_TABLE_H_

#include "absl/status/statusor.h"
#include "fairseed/internal/selector_service.pb.h"

namespace fairseed {

struct SelectionTask;  // In methods/task.h.
using SelectionResult = internal::SelectResponse::Result;
using SelectFunction = absl::StatusOr<SelectionResult>(const SelectionTask&);

struct Method {
  enum class Embedding {
    kNone,
    kPlain,  // Trained without critics.
    kFair,   // Trained against a critic for each group attribute; the method also gets the groups.
  };

  v1::Method id;
  SelectFunction* select;
  // It gets the scenario, the audience and the effort. Any other method is refused where the
  // campaign has a target audience, values, a hop limit or acceptance, or as a comparison only
  // scored under them.
  bool samples = false;
  bool optimizes = false;  // It gets an objective, targets, a frontier and the groups.
  bool random = true;      // Whether the random seed changes its choice.
  bool reads_log = false;
  Embedding embedding = Embedding::kNone;

  bool embeds() const { return embedding != Embedding::kNone; }
  bool embeds_fairly() const { return embedding == Embedding::kFair; }
};

// INVALID_ARGUMENT if the table has no such row.
absl::StatusOr<const Method*> FindMethod(v1::Method id);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_METHOD_TABLE_H_
