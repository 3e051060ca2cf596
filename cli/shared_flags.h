// Flags that several commands have. They bind to the fields of that name in any request.
#ifndef FAIRSEED_CLI_SHARED_FLAGS_H_
#define FAIRSEED_CLI_SHARED_FLAGS_H_

#include "cli/flags.h"
#include "fairseed/v1/embedding.pb.h"
#include "fairseed/v1/reach.pb.h"

namespace fairseed {

// --group, --random-seed and --json.
void DeclareCommonFlags(Flags& flags, google::protobuf::Message& request, bool& json);

// Binds to `diffusion`, which is the request's, and to the request's field `simulation`.
void DeclareModelFlags(Flags& flags, google::protobuf::Message& request,
                       v1::DiffusionOptions& diffusion);

// `options` gives the request's, and is called only if a flag needs it.
void DeclareEmbeddingFlags(Flags& flags, google::protobuf::Message& request,
                           const std::function<v1::EmbeddingOptions*()>& options);

}  // namespace fairseed

#endif  // FAIRSEED_CLI_SHARED_FLAGS_H_
