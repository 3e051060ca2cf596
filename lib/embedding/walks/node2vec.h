// node2vec (Grover and Leskovec 2016): skip-gram with negative sampling on second-order random
// walks. With p = q = 1 it is DeepWalk.
#ifndef FAIRSEED_LIB_EMBEDDING_WALKS_NODE2VEC_H_
#define FAIRSEED_LIB_EMBEDDING_WALKS_NODE2VEC_H_

#include <span>

#include "lib/embedding/shallow.h"

namespace fairseed::embedding {

ShallowEmbedder::Learn Node2Vec;

// Fills `walk` after its first node, which must have a tie. Having come from t, a step weighs t
// itself 1 / p, its neighbors 1, and the others 1 / q. Steps are drawn by rejection (Yang et al.
// 2019), which needs no table for each pair of ties.
void BiasedWalk(const Adjacency& ties, double p, double q, Random& random, std::span<NodeId> walk);

}  // namespace fairseed::embedding

#endif  // FAIRSEED_LIB_EMBEDDING_WALKS_NODE2VEC_H_
