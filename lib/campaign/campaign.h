// A request about seeds, checked against its graph: who counts, how word spreads, and how reach is
// measured. FindFairSeeds, EvaluateSeeds and CompareMethods each resolve one.
#ifndef FAIRSEED_LIB_CAMPAIGN_CAMPAIGN_H_
#define FAIRSEED_LIB_CAMPAIGN_CAMPAIGN_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fairseed/v1/campaign.pb.h"
#include "lib/campaign/people_lists.h"
#include "lib/campaign/scenario.h"
#include "lib/campaign/training.h"
#include "lib/campaign/warning.h"
#include "lib/estimation/budget.h"
#include "lib/learning/attribution.h"

namespace fairseed {

// The graph of a call.
struct CallGraph {
  const Graph& graph;
  // As GroupsFor, from a cache. If it is empty, the groups are formed anew.
  std::function<absl::StatusOr<std::shared_ptr<const Groups>>(const internal::Grouping&)> groups;

  absl::StatusOr<std::shared_ptr<const Groups>> GroupsOf(const internal::Grouping& grouping) const;
};

// Only Resolve makes one, so each is valid.
class Campaign {
 public:
  // Each refuses what does not fit the graph, and fills in the request's defaults, so that
  // resolving it again gives the same. `seed_counts` are the values of k that will be asked for.
  static absl::StatusOr<Campaign> Resolve(v1::FindFairSeedsRequest& request,
                                          std::span<const int> seed_counts, const CallGraph& on);
  static absl::StatusOr<Campaign> Resolve(v1::EvaluateSeedsRequest& request, const CallGraph& on);

  // The share of the audience that these seeds are, as far as they accept, with those who have
  // heard already. `present` is as in a LearnedModel.
  absl::StatusOr<double> ReachOfSeedsAlone(const Graph& graph, std::span<const NodeId> seeds,
                                           std::vector<float> present = {}) const;
  double ReachedBefore() const;  // The share of the audience that has heard already.

  // Whether it has a target audience, values, a deadline, acceptance or people who have heard
  // already, which only sampling respects.
  bool NeedsSamples() const;

  // Until an inference has run, these two lack its guesses, and only the list of groups holds.
  internal::Grouping grouping;
  std::shared_ptr<const Groups> groups;
  std::optional<internal::InferRequest> inference;       // If groups are inferred.
  internal::Scenario scenario;                           // Without what the next two give.
  std::optional<internal::LearnRequest> learning;        // If the graph's log is used.
  std::optional<internal::TrainRequest> topic_training;  // If some edges' topics are blank.
  ProbabilitySource probability_source{};
  v1::SimulationOptions simulation;
  Accuracy accuracy;  // Of its estimates.
  uint64_t random_seed = 0;
  bool group_contributions = false;
  bool reports_seed_groups = false;
  std::vector<int64_t> costs;       // As in SeedRules, with the given seeds'.
  std::vector<NodeId> given_seeds;  // Those to evaluate or to compare with, ascending.
  std::optional<v1::MethodResult::Breaches> given_breaches;  // If they break a constraint.
  std::vector<NodeId> reached;           // Those who have heard already, ascending.
  std::vector<Adopter> first_wave;       // Their rows, if some have a time and a log is used.
  Listed previous;                       // Last time's seeds.
  std::vector<NodeId> previous_allowed;  // Those of them who may be seeds.
  bool people_reach = false;
  std::vector<Warning> warnings;  // About the request.

 private:
  Campaign() = default;

  template <typename Request>
  absl::Status ResolveShared(Request& request, const std::vector<std::string>& engaged,
                             const CallGraph& on);
  absl::Status GiveSeeds(const Graph& graph, const std::vector<std::string>& ids);
  absl::Status CheckContributions(size_t seeds) const;
};

// Spells the attributes as the graph does, once each and in its order, so that equal requests have
// equal step keys.
absl::Status Respell(AttributeList& attributes, const Graph& graph);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_CAMPAIGN_H_
