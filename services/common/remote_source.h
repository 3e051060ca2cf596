// A SampleSource in another process: the requests that stand for its calls, and their answers.
#ifndef FAIRSEED_SERVICES_COMMON_REMOTE_SOURCE_H_
#define FAIRSEED_SERVICES_COMMON_REMOTE_SOURCE_H_

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"
#include "fairseed/internal/simulator_service.pb.h"
#include "lib/sampling/sample_source.h"

namespace fairseed {

// Turns each call into requests. Samples come in waves of a bounded size, so that no process
// between holds many, and a replica that stalls can be told from one that is busy. One thread uses
// it at a time. A subclass says who answers it.
class RemoteSource : public SampleSource {
 public:
  absl::StatusOr<Tally> Count(std::span<const NodeId> seeds, const SampleRange& range,
                              const Control& control) const override;
  absl::StatusOr<Samples> DrawReverse(const ReverseRequest& request,
                                      const Control& control) const override;
  absl::StatusOr<Samples> DrawForward(const Worlds& worlds, const std::vector<bool>& wanted,
                                      const Control& control) const override;
  absl::StatusOr<double> Ceiling(std::span<const NodeId> seeds,
                                 const Control& control) const override;

 protected:
  // `request` names the step, the scenario and the grouping. `local` is of the same, and gives the
  // graph and the groups but draws nothing.
  RemoteSource(const SampleSource& local, internal::SimulateRequest request)
      : SampleSource(local), request_(std::move(request)) {}

  internal::SimulateRequest TallyRequest(std::span<const NodeId> seeds,
                                         const SampleRange& range) const;

  // Serialized results, for consecutive shares of the request's ranges or worlds.
  virtual absl::StatusOr<std::vector<absl::Cord>> Send(const internal::SimulateRequest& request,
                                                       const std::stop_token& stop) const = 0;

 private:
  absl::StatusOr<std::vector<internal::SimulateResult>> Ask(
      const internal::SimulateRequest& request, const std::stop_token& stop) const;
  internal::SimulateRequest RequestFor(std::span<const NodeId> seeds, uint64_t stream,
                                       int64_t begin, int64_t end) const;

  int64_t WaveSize(double visits_each) const;
  // Asks for `size` sets or worlds, and notes what each cost.
  absl::Status AddWave(internal::SimulateRequest request, int64_t size, const Control& control,
                       double& visits_each, Samples& samples) const;

  const internal::SimulateRequest request_;
  // In the last wave; 0 before the first.
  mutable double visits_per_set_ = 0;
  mutable double visits_per_world_ = 0;
};

// Checks the request, and makes the call of `source` that it stands for.
absl::StatusOr<internal::SimulateResult> AnswerDraw(const SampleSource& source,
                                                    const internal::SimulateRequest& request,
                                                    Control control);

absl::StatusOr<absl::Cord> Serialize(const internal::SimulateResult& result);

// Calls send(chunk, whether it is the last) at least once. That returns false if no one listens.
absl::Status SendInChunks(const absl::Cord& bytes,
                          const std::function<bool(std::string, bool)>& send);

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_COMMON_REMOTE_SOURCE_H_
