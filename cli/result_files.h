// Replies as CSV files, with a row for each figure of each run.
#ifndef FAIRSEED_CLI_RESULT_FILES_H_
#define FAIRSEED_CLI_RESULT_FILES_H_

#include <string>

#include "fairseed/v1/campaign.pb.h"
#include "fairseed/v1/embedding_calls.pb.h"

namespace fairseed {

// A seed's people are those who would go unreached without them.
std::string SeedsCsv(const v1::FindFairSeedsResponse& reply);

// method,k,random_seed,total,worst_group,gap,seconds, and then each group's reach; as fractions.
std::string RunsCsv(const v1::CompareMethodsResponse& reply);

// embedding,random_seed,table,column,score.
std::string RunsCsv(const v1::EvaluateEmbeddingResponse& reply);

}  // namespace fairseed

#endif  // FAIRSEED_CLI_RESULT_FILES_H_
