// Whether a log's latest campaigns have flopped. A fit takes a few such items for bad luck, among
// thousands that began by themselves. But a plan is for another campaign.
//
// A campaign is an item that several people with many followers began at about the same time.
#ifndef FAIRSEED_LIB_LEARNING_FLOPS_H_
#define FAIRSEED_LIB_LEARNING_FLOPS_H_

#include <optional>

#include "lib/influence/learned_model.h"

namespace fairseed {

struct Flops {
  int campaigns = 0;
  Tallied spread;  // As in Attribution, over them all.
};

// The latest campaigns, if three or more in a row spread so much less than `model` expects that
// chance, the items' virality and the model's doubt would do that once in a thousand times.
std::optional<Flops> FindFlops(const Graph& graph, const LearnedModel& model);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_FLOPS_H_
