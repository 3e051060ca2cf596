// All that selection and estimation see of sampling.
//
// A source draws numbered samples of one scenario (a graph, its probabilities and its groups), and
// returns them or their tallies. A sample depends on its stream and its number alone, so every
// source gives the same answer, on any number of threads or machines. LocalSource draws in this
// process, and a RemoteSource (services/common/remote_source.h) on the simulators.
#ifndef FAIRSEED_LIB_SAMPLING_SAMPLE_SOURCE_H_
#define FAIRSEED_LIB_SAMPLING_SAMPLE_SOURCE_H_

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/control.h"
#include "lib/graph/groups.h"
#include "lib/influence/probabilities.h"
#include "lib/sampling/samples.h"
#include "lib/sampling/tally.h"

namespace fairseed {

struct Network;

// A scenario's probabilities exactly as the samples use them: rounded to multiples of kUnit.
struct SampledProbabilities {
  static constexpr double kUnit = 0x1p-31;

  double OfArc(ArcId arc) const { return by_arc.empty() ? uniform : by_arc[arc] * kUnit; }
  double OfAccepting(NodeId node) const { return by_node.empty() ? 1 : by_node[node] * kUnit; }

  const DiffusionOptions& options;
  double uniform = 0;
  std::span<const uint32_t> by_arc;  // Over Graph::out().
  std::span<const uint32_t> by_node;
};

inline constexpr double kExcessOverCeiling = 5e-5;

// Not thread-safe, though each call works on all threads. Calls are CANCELLED on a stop request.
class SampleSource {
 public:
  virtual ~SampleSource() = default;

  // Who is reached from `seeds`, which are ascending. Under a time limit the tally may be of only
  // some of the range's samples, and is of at least one.
  virtual absl::StatusOr<Tally> Count(std::span<const NodeId> seeds, const SampleRange& range,
                                      const Control& control) const = 0;

  // One block for each range. RESOURCE_EXHAUSTED beyond the request's `max_entries`, and
  // DEADLINE_EXCEEDED past the time limit.
  virtual absl::StatusOr<Samples> DrawReverse(const ReverseRequest& request,
                                              const Control& control) const = 0;

  // One block for each `wanted` group, to which a world gives as many samples as it has members.
  // Where people have values, a member is the root of their value over the group's mean, rounded at
  // random. RESOURCE_EXHAUSTED if one world takes over 400 MB, and DEADLINE_EXCEEDED past the time
  // limit.
  virtual absl::StatusOr<Samples> DrawForward(const Worlds& worlds, const std::vector<bool>& wanted,
                                              const Control& control) const = 0;

  // A share, of the audience and of each measured group, that cascades from `seeds` exceed by at
  // most kExcessOverCeiling times itself on average. It takes a few passes over the arcs and no
  // samples, and is 1 unless cascades die out soon. DEADLINE_EXCEEDED past the time limit.
  virtual absl::StatusOr<double> Ceiling(std::span<const NodeId> seeds,
                                         const Control& control) const = 0;

  const Graph& graph() const { return *graph_; }
  const Groups& groups() const { return *groups_; }
  // Valid while the source lives.
  absl::StatusOr<SampledProbabilities> probabilities() const;

 protected:
  using MakeNetworkFor = std::function<absl::StatusOr<std::shared_ptr<const Network>>(Flow)>;

  SampleSource(std::shared_ptr<const Graph> graph, std::shared_ptr<const Groups> groups,
               MakeNetworkFor make);
  SampleSource(const SampleSource&) = default;

  // Many tasks need only one flow, so each is made on first use. Copies of a source share them.
  absl::StatusOr<const Network*> network(Flow flow) const;

  std::shared_ptr<const Graph> graph_;
  std::shared_ptr<const Groups> groups_;

 private:
  struct Networks {
    MakeNetworkFor make;
    std::array<std::shared_ptr<const Network>, 2> by_flow;
  };
  std::shared_ptr<Networks> networks_;
};

// Its calls are in tally.cc, reverse_sets.cc, forward_samples.cc and walk_sums.cc.
class LocalSource : public SampleSource {
 public:
  // `graph` must outlive it.
  LocalSource(const Graph& graph, Probabilities probabilities, Groups groups);
  // For parts that are held in a cache.
  LocalSource(std::shared_ptr<const Graph> graph, std::shared_ptr<const Groups> groups,
              MakeNetworkFor make)
      : SampleSource(std::move(graph), std::move(groups), std::move(make)) {}

  // The same graph and probabilities, for another audience.
  LocalSource WithGroups(Groups groups) const;

  absl::StatusOr<Tally> Count(std::span<const NodeId> seeds, const SampleRange& range,
                              const Control& control) const override;
  absl::StatusOr<Samples> DrawReverse(const ReverseRequest& request,
                                      const Control& control) const override;
  absl::StatusOr<Samples> DrawForward(const Worlds& worlds, const std::vector<bool>& wanted,
                                      const Control& control) const override;
  absl::StatusOr<double> Ceiling(std::span<const NodeId> seeds,
                                 const Control& control) const override;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_SAMPLING_SAMPLE_SOURCE_H_
