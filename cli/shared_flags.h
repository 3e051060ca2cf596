// Flags that several kinds of command have.
#ifndef FAIRSEED_CLI_SHARED_FLAGS_H_
#define FAIRSEED_CLI_SHARED_FLAGS_H_

#include <functional>
#include <string>

#include "cli/flags.h"
#include "fairseed/v1/embedding.pb.h"
#include "fairseed/v1/graph.pb.h"

namespace fairseed {

// Each getter gives a part of the request, and is called only if a flag needs it.

// COLUMN=VALUE, any number of times. The values of one column join one filter.
void DeclareFilter(
    Flags& flags, const std::string& flag,
    const std::function<google::protobuf::RepeatedPtrField<v1::PeopleFilter>*()>& filters,
    const std::string& help);

// For the field `embedding` of `request`. A command that takes several presets declares that flag
// itself.
void DeclareEmbeddingFlags(Flags& flags, google::protobuf::Message& request,
                           const std::function<v1::EmbeddingOptions*()>& options,
                           bool with_preset = true);

}  // namespace fairseed

#endif  // FAIRSEED_CLI_SHARED_FLAGS_H_
