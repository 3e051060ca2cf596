#include "lib/influence/learned_model.h"

#include <algorithm>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"

namespace fairseed {

std::vector<float> LearnedModel::ArcProbabilities(const Graph& graph, int32_t category) const {
  struct Receiving {
    float present;
    float factor;
  };
  std::vector<Receiving> receiving(graph.num_nodes());
  ParallelFor(receiving.size(), [&](size_t person) {
    receiving[person] = {present.empty() ? 1 : present[person],
                         static_cast<float>(receivers[person].Factor(receiver_dispersion))};
  });
  const Adjacency& out = graph.out();
  std::vector<float> probabilities = HugeVector<float>(graph.num_arcs());
  ParallelRanges(graph.num_nodes(), [&](size_t begin, size_t end) {
    auto counted = std::ranges::lower_bound(arc_counts, out.offsets[begin], {}, &ArcCount::arc);
    for (NodeId person = begin; person < end; ++person) {
      const double over_table = senders.empty() ? 0 : senders.Of(person, category).mean;
      const double over_others = referrers.empty() ? 0 : referrers.Of(person, category).mean;
      for (ArcId arc = out.offsets[person]; arc < out.offsets[person + 1]; ++arc) {
        const float count =
            counted != arc_counts.end() && counted->arc == arc ? counted++->count : 0;
        const Receiving& receiver = receiving[out.neighbors[arc]];
        const double pull =
            graph.history().IsReferred(arc) ? over_others : over_table * receiver.factor;
        probabilities[arc] =
            std::min(rates[arc] * (1 + arc_dispersion * count) * receiver.present * pull, 1.0);
      }
    }
  });
  return probabilities;
}

size_t LearnedModel::MemoryBytes() const {
  size_t bytes = 2 * rates.size() + 8 * (present.size() + arc_counts.size() + receivers.size());
  for (const Pulls* pulls : {&senders, &referrers, &newcomers}) {
    bytes += sizeof(Pulls::Person) * pulls->people.size() +
             sizeof(Pulls::InCategory) * pulls->in_categories.size();
  }
  return bytes;
}

}  // namespace fairseed
