#include "lib/embedding/walks/node2vec.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/embedding/kernels.h"
#include "lib/embedding/keys.h"
#include "lib/evaluation/ties.h"

namespace fairseed::embedding {
namespace {

constexpr size_t kWalksAtOnce = 256;  // Some ten milliseconds of work between two barriers.

NodeId BiasedStep(const Adjacency& ties, NodeId before, NodeId at, double p, double q,
                  Random& random) {
  const std::span<const NodeId> choices = ties[at];
  if (choices.size() == 1) return before;
  // Every choice has a bar of this height, and the way back another of what its weight is above it.
  const double height = std::max(1.0, 1 / q);
  const double extra = std::max(0.0, 1 / p - height);
  while (true) {
    if (extra > 0 && random.Unit() * (extra + height * choices.size()) < extra) return before;
    const NodeId next = choices[random.Below(choices.size())];
    const double weight = next == before                                             ? 1 / p
                          : q == 1 || std::ranges::binary_search(ties[before], next) ? 1
                                                                                     : 1 / q;
    if (weight >= height || random.Unit() * height < weight) return next;
  }
}

// Skip-gram that repeats on any number of threads, which word2vec's unlocked updates do not. The
// nodes are dealt into parts. In a round, each task takes the centers of one part and the context
// in another, so that no two touch the same vector (Zhu et al. 2019, GraphVite). The nodes of one
// window share their negative samples (Ji et al. 2016), which then stay in the cache.
class SkipGram {
 public:
  // `nodes` are those that have a tie.
  SkipGram(const Adjacency& ties, std::vector<NodeId> nodes, const Recipe& recipe)
      : recipe_(recipe),
        inputs_(RandomDense(ties.num_nodes(), recipe.dimensions, 1.0F / recipe.dimensions,
                            Key(recipe.random_seed, Stream::kWeights))),
        outputs_(NewDense(ties.num_nodes(), recipe.dimensions)),
        part_of_(ties.num_nodes()),
        // More parts can use more cores, and share fewer negative samples.
        negatives_(std::clamp<size_t>(nodes.size() / 32'768, 2, 8)) {
    outputs_.setZero();
    // A walk visits a node in proportion to its degree, so the parts get equal work.
    std::ranges::stable_sort(nodes, std::greater(), [&](NodeId node) { return ties.degree(node); });
    std::vector<double> owed(parts(), 0.5);
    for (size_t i = 0; i < nodes.size(); ++i) {
      const size_t part = part_of_[nodes[i]] = i % parts();
      // Negative samples follow the visits to the power 3/4, as in word2vec.
      for (owed[part] += 2 * std::pow(ties.degree(nodes[i]), 0.75); owed[part] >= 1; --owed[part])
        negatives_[part].push_back(nodes[i]);
    }
  }

  // `walks` lie end to end. `key` is for these alone.
  void Learn(std::span<const NodeId> walks, size_t length, float rate, uint64_t key) {
    for (size_t round = 0; round < parts(); ++round) {
      ParallelFor(parts(), [&](size_t part) {
        for (size_t first = 0; first < walks.size(); first += length) {
          LearnPart(walks.subspan(first, length), part, (part + round) % parts(), rate,
                    SubKey(key, first));
        }
      });
    }
  }

  Dense TakeVectors() && { return std::move(inputs_); }

 private:
  size_t parts() const { return negatives_.size(); }

  void LearnPart(std::span<const NodeId> walk, size_t center_part, size_t context_part, float rate,
                 uint64_t key) {
    const std::vector<NodeId>& negatives = negatives_[center_part];
    std::vector<float*> context;
    for (size_t center = 0; center < walk.size(); ++center) {
      if (part_of_[walk[center]] != center_part) continue;
      // A window of random width weighs near nodes more. It is the same in every round.
      const size_t width = 1 + Random(SubKey(key, center)).Below(recipe_.window);
      context.clear();
      for (size_t i = center - std::min(center, width);
           i < std::min(center + width + 1, walk.size()); ++i) {
        if (i != center && part_of_[walk[i]] == context_part)
          context.push_back(inputs_.row(walk[i]).data());
      }
      Random random(SubKey(SubKey(key, center), 1 + context_part));
      std::array<float*, kNegatives + 1> outputs = {outputs_.row(walk[center]).data()};
      for (float*& output : std::span(outputs).subspan(1))
        output = outputs_.row(negatives[random.Below(negatives.size())]).data();
      SkipGramSteps(context, outputs, recipe_.dimensions, rate);
    }
  }

  const Recipe& recipe_;
  Dense inputs_;
  Dense outputs_;
  std::vector<uint8_t> part_of_;
  std::vector<std::vector<NodeId>> negatives_;  // By part: its nodes, each as often as it is drawn.
};

}  // namespace

void BiasedWalk(const Adjacency& ties, double p, double q, Random& random, std::span<NodeId> walk) {
  walk[1] = ties[walk[0]][random.Below(ties.degree(walk[0]))];
  for (size_t i = 2; i < walk.size(); ++i)
    walk[i] = BiasedStep(ties, walk[i - 2], walk[i - 1], p, q, random);
}

absl::StatusOr<Factors> Node2Vec(ShallowRun& run) {
  const Recipe& recipe = run.recipe;
  const Adjacency ties = Ties(run.graph);
  std::vector<NodeId> starts;
  for (NodeId node = 0; node < ties.num_nodes(); ++node) {
    if (ties.degree(node) > 0) starts.push_back(node);
  }
  SkipGram model(ties, starts, recipe);
  const size_t length = recipe.walk_length + 1;
  const int64_t passes = int64_t{recipe.epochs} * recipe.walks_per_node;
  const auto steps =
      static_cast<int64_t>(passes * ((starts.size() + kWalksAtOnce - 1) / kWalksAtOnce));
  std::vector<NodeId> walks;
  for (int64_t pass = 0, step = 0; pass < passes; ++pass) {
    Random(Key(recipe.random_seed, Stream::kEpochOrder, pass)).Shuffle(std::span(starts));
    for (size_t first = 0; first < starts.size(); first += kWalksAtOnce) {
      walks.resize(std::min(kWalksAtOnce, starts.size() - first) * length);
      ParallelFor(walks.size() / length, [&](size_t i) {
        Random random(SubKey(Key(recipe.random_seed, Stream::kWalks, step), i));
        walks[i * length] = starts[first + i];
        BiasedWalk(ties, recipe.p, recipe.q, random, std::span(walks).subspan(i * length, length));
      });
      model.Learn(walks, length,
                  static_cast<float>(recipe.learning_rate * (1 - 1.0 * step / steps)),
                  Key(recipe.random_seed, Stream::kNegativeDraws, step));
      FS_RETURN_IF_ERROR(run.Advance(TrainPhase::kSkipGram, ++step, steps));
    }
  }
  return Factors{std::move(model).TakeVectors()};
}

}  // namespace fairseed::embedding
