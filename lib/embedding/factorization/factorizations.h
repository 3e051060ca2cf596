// The embedders that factor a matrix of the graph. Each has a file here, which gives its method.
#ifndef FAIRSEED_LIB_EMBEDDING_FACTORIZATION_FACTORIZATIONS_H_
#define FAIRSEED_LIB_EMBEDDING_FACTORIZATION_FACTORIZATIONS_H_

#include "lib/embedding/shallow.h"

namespace fairseed::embedding {

ShallowEmbedder::Learn GraphFactorization, Hope, Spectral;

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_FACTORIZATION_FACTORIZATIONS_H_
