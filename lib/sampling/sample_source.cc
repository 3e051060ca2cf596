#include "lib/sampling/sample_source.h"

#include "lib/base/status_macros.h"
#include "lib/sampling/network.h"

namespace fairseed {

SampleSource::SampleSource(std::shared_ptr<const Graph> graph, std::shared_ptr<const Groups> groups,
                           MakeNetworkFor make)
    : graph_(std::move(graph)),
      groups_(std::move(groups)),
      networks_(std::make_shared<Networks>(Networks{std::move(make)})) {}

absl::StatusOr<const Network*> SampleSource::network(Flow flow) const {
  std::shared_ptr<const Network>& made = networks_->by_flow[flow == Flow::kForward];
  if (made == nullptr) {
    FS_ASSIGN_OR_RETURN(made, networks_->make(flow));
  }
  return made.get();
}

absl::StatusOr<SampledProbabilities> SampleSource::probabilities() const {
  static_assert(SampledProbabilities::kUnit * Network::kCertain == 1);
  FS_ASSIGN_OR_RETURN(const Network* forward, network(Flow::kForward));
  return SampledProbabilities{forward->options, forward->uniform, forward->widths,
                              forward->accept_widths};
}

LocalSource::LocalSource(const Graph& graph, Probabilities probabilities, Groups groups)
    : SampleSource(
          {std::shared_ptr<void>(), &graph},  // A pointer that does not own.
          std::make_shared<Groups>(std::move(groups)),
          [&graph, probabilities = std::move(probabilities)](Flow flow) {
            return std::make_shared<const Network>(MakeNetwork(graph, probabilities, flow));
          }) {}

LocalSource LocalSource::WithGroups(Groups groups) const {
  LocalSource other = *this;
  other.groups_ = std::make_shared<Groups>(std::move(groups));
  return other;
}

}  // namespace fairseed
