// A caller of FairSeedService, with requests in text format.
#ifndef FAIRSEED_TESTS_SUPPORT_CLIENT_H_
#define FAIRSEED_TESTS_SUPPORT_CLIENT_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fairseed/v1/fairseed_service.grpc.pb.h"
#include "google/protobuf/text_format.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/rpc/client.h"
#include "tests/support/status.h"

namespace fairseed {

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  CHECK(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

// Two stars. The hub "big" leads to all of group x, and the hub "small" to all of group y.
inline constexpr char kStarEdges[] =
    "source,target\nbig,x1\nbig,x2\nbig,x3\nbig,x4\nx1,x2\nsmall,y1\nlone,x5\nlone,x6\nlone,x4\n";
inline constexpr char kStarNodes[] =
    "id,team,fee,kind\nbig,x,9,hub\nx1,x,1,leaf\nx2,x,1,leaf\nx3,x,1,leaf\nx4,x,1,leaf\n"
    "x5,x,1,leaf\nx6,x,1,leaf\nlone,x,0.2,hub\nsmall,y,0.1,hub\ny1,y,1,leaf\n";

template <typename Result>
std::vector<std::string> Ids(const Result& result) {
  std::vector<std::string> ids;
  for (const v1::Seed& seed : result.seeds()) ids.push_back(seed.id());
  return ids;
}

// The bytes of a reach, without what only a reply's own seeds are given.
inline std::string WithoutOwnFigures(v1::Reach reach) {
  reach.clear_left_out();
  reach.mutable_total()->clear_campaign_range();
  if (reach.has_worst_group()) reach.mutable_worst_group()->clear_campaign_range();
  for (v1::GroupReach& group : *reach.mutable_groups()) {
    group.clear_left_out();
    group.clear_campaign_range();
  }
  return reach.SerializeAsString();
}

MATCHER_P(HasReason, reason, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).code() == reason.code && reason.Explains(StatusOf(arg));
}

inline std::string Named(const std::string& name) { return "name: '" + name + "'"; }

// Whether any file under a store's folder has these bytes.
bool HoldsText(const std::string& folder, std::string_view text);

// A simulation that ends only when it is stopped.
inline constexpr char kEndless[] = " simulation { cascades: 1000000000 } ";

inline bool IsSimulating(const v1::Job& job) {
  return job.progress().activity().starts_with("simulating");
}

using Stub = v1::FairSeedService::Stub;

class Client {
 public:
  Client() = default;
  explicit Client(const std::string& target, std::string bearer = "",
                  const DialOptions& options = {})
      : stub(v1::FairSeedService::NewStub(Must(Dial(target, options)))), token(std::move(bearer)) {}

  ClientCall Begin(const std::stop_token& stop = {}) const { return ClientCall(stop, token); }

  // Makes a unary call with a request in text format.
  template <typename Request, typename Reply>
  absl::StatusOr<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                          Reply*),
                             const std::string& request) const {
    Reply reply;
    const grpc::Status status =
        (*stub.*method)(Begin().context(), FromText<Request>(request), &reply);
    if (!status.ok()) return FromGrpc(status, "the server");
    return reply;
  }

  // Sends small files in pieces of a few bytes. Each source influences its target.
  absl::StatusOr<v1::Graph> Upload(const std::string& name, const std::string& edges = kStarEdges,
                                   const std::string& nodes = kStarNodes,
                                   const std::string& events = "") const;
  // An empty table is left out.
  absl::StatusOr<v1::Graph> Append(const std::string& name, const std::string& edges,
                                   const std::string& nodes, const std::string& events) const;

  // `ids` are those of a NumPy matrix's rows.
  absl::StatusOr<v1::Embedding> UploadVectors(const std::string& graph, const std::string& vectors,
                                              const std::string& ids = "") const;

  // Watches a job until `done` says so or it ends, and returns the last that was seen of it.
  v1::Job Watch(const std::string& name,
                const std::function<bool(const v1::Job&)>& done = nullptr) const;

  // The file that a streaming call sends.
  template <typename Request>
  absl::StatusOr<std::string> Fetch(std::unique_ptr<grpc::ClientReader<v1::Chunk>> (Stub::*method)(
                                        grpc::ClientContext*, const Request&),
                                    const std::string& request) const {
    ClientCall call = Begin();
    const auto reader = (*stub.*method)(call.context(), FromText<Request>(request));
    std::string file;
    for (v1::Chunk chunk; reader->Read(&chunk);) file += chunk.data();
    FS_RETURN_IF_ERROR(FromGrpc(reader->Finish(), "the server"));
    return file;
  }

  // The example that the project ships, as graphs/town.
  absl::StatusOr<v1::Graph> UploadTown() const;

  std::shared_ptr<Stub> stub;
  std::string token;
};

}  // namespace fairseed

#endif  // FAIRSEED_TESTS_SUPPORT_CLIENT_H_
