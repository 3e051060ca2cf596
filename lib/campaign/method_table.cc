#include "lib/campaign/method_table.h"

#include "lib/base/errors.h"

namespace fairseed {

SelectFunction SelectByDegree, SelectByFairEmbedding, SelectByFairEmbeddingGreedily,
    SelectByNormalEmbedding, SelectByOptimizing, SelectGreedily, SelectRandomly, SelectTopReferrers;

absl::StatusOr<const Method*> FindMethod(v1::Method id) {
  using enum Method::Embedding;
  static constexpr Method kMethods[] = {
      {.id = v1::METHOD_OPTIMIZE, .select = SelectByOptimizing, .samples = true, .optimizes = true},
      {.id = v1::METHOD_GREEDY, .select = SelectGreedily, .samples = true},
      {.id = v1::METHOD_FAIR_EMBEDDING, .select = SelectByFairEmbedding, .embedding = kFair},
      {.id = v1::METHOD_FAIR_EMBEDDING_GREEDY,
       .select = SelectByFairEmbeddingGreedily,
       .samples = true,
       .embedding = kFair},
      {.id = v1::METHOD_NORMAL_EMBEDDING, .select = SelectByNormalEmbedding, .embedding = kPlain},
      {.id = v1::METHOD_DEGREE, .select = SelectByDegree, .random = false},
      {.id = v1::METHOD_RANDOM, .select = SelectRandomly},
      {.id = v1::METHOD_TOP_REFERRERS,
       .select = SelectTopReferrers,
       .random = false,
       .reads_log = true},
  };
  for (const Method& method : kMethods) {
    if (method.id == id) return &method;
  }
  return InvalidArgument("a method to compare with is unspecified");
}

}  // namespace fairseed
