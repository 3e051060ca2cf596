#include "services/orchestrator/jobs/jobs.h"

#include <algorithm>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/convert.h"
#include "lib/rpc/log.h"
#include "services/orchestrator/jobs/column_access.h"
#include "services/orchestrator/jobs/column_use.h"
#include "services/orchestrator/jobs/reviewed_job.h"

namespace fairseed {
namespace {

constexpr std::string_view kJobs = "jobs/";

static_assert(static_cast<int>(JobState::kQueued) == v1::Job::STATE_QUEUED &&
              static_cast<int>(JobState::kCancelled) == v1::Job::STATE_CANCELLED);

JobRow NewJob(const Caller& caller) {
  std::random_device entropy;
  return {.id = absl::StrFormat("%08x%08x%08x", entropy(), entropy(), entropy()),
          .scope = {caller.tenant},
          .submitter = caller.name};
}

// An inline graph has maps, whose order is otherwise free.
std::string DigestOf(const v1::JobRequest& request) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&coded);
  }
  return Digest(bytes);
}

// An inline graph is the caller's own, and hides nothing from it.
bool HasHiddenColumns(const Caller& caller, const JobRow& row) {
  return !caller.admin && !row.graph_name.empty();
}

}  // namespace

absl::StatusOr<JobRow> Jobs::Accept(const Caller& caller, v1::JobRequest request, JobRow job,
                                    Gate::Ticket& may_train, const std::stop_token& stop) {
  if (const std::string reviewed = request.review_campaign().job(); !reviewed.empty()) {
    FS_ASSIGN_OR_RETURN(const v1::Job plan, Get(caller, reviewed, stop));
    FS_RETURN_IF_ERROR(
        TakeCampaignOf(plan, *request.mutable_review_campaign()->mutable_campaign()));
    request.mutable_review_campaign()->clear_job();
  }
  FS_ASSIGN_OR_RETURN(Admitted admitted, admission_.Admit(caller, std::move(request), stop));
  if (admitted.trains && !job.background) {
    may_train = training_.Take(1, caller.tenant, caller.ShareOf(training_.capacity()));
    if (!may_train)
      return kOverloaded("too many calls are training; submit a job, or try again later");
  }
  internal::JobRecord& record = admitted.record;
  job.call = v1::JobRequest::descriptor()->FindFieldByNumber(record.request().call_case())->name();
  job.graph_name = GraphId(record.graph().name()).value_or("");
  job.trains = admitted.trains;
  JobRow stored;
  const auto add = [&](const Scope& scope, int64_t epoch) {
    job.scope = scope;
    record.mutable_graph()->set_digest(scope.graph);
    job.record = record.SerializeAsString();
    // A full queue is no reason to refuse a call that does not wait in it.
    FS_ASSIGN_OR_RETURN(
        stored,
        table_.Add(job, epoch, {caller.max_jobs, job.background ? options_.queue : INT64_MAX}));
    return absl::OkStatus();
  };
  FS_RETURN_IF_ERROR(admitted.inline_graph ? catalog_.Store(caller, *admitted.inline_graph, add)
                                           : add({caller.tenant, record.graph().digest()}, 0));
  stored.record = std::move(job.record);
  return stored;
}

absl::StatusOr<v1::JobResult> Jobs::Run(const Caller& caller, v1::JobRequest request,
                                        const std::stop_token& stop,
                                        Steps::Clock::time_point time_limit) {
  Gate::Ticket may_train;
  FS_ASSIGN_OR_RETURN(JobRow job,
                      Accept(caller, std::move(request), NewJob(caller), may_train, stop));
  const bool restricted = HasHiddenColumns(caller, job);
  FS_ASSIGN_OR_RETURN(v1::JobResult result, runner_.Run(std::move(job), stop, time_limit));
  if (restricted) ConcealHistories(result);
  return result;
}

absl::StatusOr<v1::Job> Jobs::Submit(const Caller& caller, const v1::SubmitJobRequest& request,
                                     const std::stop_token& stop) {
  if (request.request_id().size() > 128 ||
      !std::ranges::all_of(request.request_id(), absl::ascii_isprint)) {
    return absl::InvalidArgumentError("request_id may have up to 128 printable ASCII characters");
  }
  JobRow job = NewJob(caller);
  job.background = true;
  job.request_id = request.request_id();
  if (!job.request_id.empty()) job.request_digest = DigestOf(request.request());
  // An earlier job stands even if its request would now be refused.
  FS_ASSIGN_OR_RETURN(std::optional<JobRow> stored, table_.FindRequest(job));
  if (!stored) {
    Gate::Ticket none;
    FS_ASSIGN_OR_RETURN(stored, Accept(caller, request.request(), job, none, stop));
    if (stored->id == job.id) LogJob(*stored);
    runner_.Wake();
  }
  if (stored->request_digest != job.request_digest) {
    return kRequestIdReused("the request id ", Quoted(job.request_id),
                            " was used for another request");
  }
  return WithResult(caller, *stored, stop);
}

absl::StatusOr<JobRow> Jobs::Find(const Caller& caller, const std::string& name) {
  if (!name.starts_with(kJobs) || !IsResourceId(name.substr(kJobs.size()))) {
    return absl::InvalidArgumentError(absl::StrCat(Quoted(name), " is not of the form jobs/ID"));
  }
  FS_ASSIGN_OR_RETURN(auto row, table_.Find(caller.tenant, name.substr(kJobs.size())));
  if (!row || (!caller.admin && row->submitter != caller.name)) {
    return absl::NotFoundError(absl::StrCat("there is no job ", Quoted(name)));
  }
  return *std::move(row);
}

absl::StatusOr<v1::JobRequest> Jobs::AllowedRequest(const Caller& caller, const JobRow& row) {
  FS_ASSIGN_OR_RETURN(const std::string bytes, table_.Record(row));
  internal::JobRecord record;
  if (!record.ParseFromString(bytes)) return absl::DataLossError("the job is damaged");
  if (!record.has_columns()) {
    auto columns = ColumnsRead(caller.tenant, record.request(), record.graph(), workspace_);
    if (absl::IsNotFound(columns.status()))
      return kAttributeNotAllowed(
          "the job's stored embedding is gone, so only an admin may see it");
    FS_ASSIGN_OR_RETURN(*record.mutable_columns(), std::move(columns));
  }
  FS_RETURN_IF_ERROR(CheckColumnsAllowed(caller, record.columns(), "the job"));
  return std::move(*record.mutable_request());
}

v1::Job Jobs::Outline(const JobRow& row) {
  v1::Job job;
  job.set_name(absl::StrCat(kJobs, row.id));
  job.set_state(static_cast<v1::Job::State>(row.state));
  job.set_call(row.call);
  if (!row.graph_name.empty()) job.set_graph("graphs/" + row.graph_name);
  job.set_graph_erased(row.graph_erased());
  job.set_request_id(row.request_id);
  job.set_attempts(static_cast<int>(row.attempts));
  *job.mutable_create_time() = ToProto(row.create_time);
  if (row.ended()) *job.mutable_end_time() = ToProto(row.end_time);
  if (row.state == JobState::kRunning) {
    if (const auto progress = runner_.ProgressOf(row)) {
      *job.mutable_progress() = *progress;
    } else if (!job.mutable_progress()->ParseFromString(row.progress)) {
      job.clear_progress();
    }
  } else if (!row.error.ok() && !row.ended()) {
    job.mutable_progress()->set_activity(absl::StrCat("waiting: ", row.error.message()));
  } else if (!row.error.ok() && row.state != JobState::kSucceeded) {
    job.mutable_error()->set_code(row.error.raw_code());
    job.mutable_error()->set_message(row.error.message());
    job.mutable_error()->set_reason(Reason::Of(row.error));
  }
  return job;
}

v1::Job Jobs::OutlineFor(const Caller& caller, const JobRow& row) {
  v1::Job job = Outline(row);
  if (!HasHiddenColumns(caller, row) || (!job.has_progress() && !job.has_error())) return job;
  if (const absl::Status refusal = AllowedRequest(caller, row).status(); !refusal.ok()) {
    job.clear_progress();
    if (job.has_error()) job.mutable_error()->set_message(refusal.message());
  }
  return job;
}

absl::StatusOr<v1::JobResult> Jobs::ResultOf(const Caller& caller, const JobRow& row,
                                             const std::stop_token& stop) {
  if (!row.graph_erased()) {
    auto result = workspace_.GetMessage<v1::JobResult>(row.scope, row.result);
    if (!IsLost(result.status())) return result;
  }
  FS_ASSIGN_OR_RETURN(auto kept, catalog_.KeptResult(caller.tenant, row.id));
  if (kept) return *std::move(kept);
  const Gate::Ticket ticket =
      restoring_.Take(1, caller.tenant, caller.ShareOf(restoring_.capacity()));
  if (!ticket) return kOverloaded("other results are being restored; try again later");
  return runner_.Restore(row, stop);
}

absl::StatusOr<v1::Job> Jobs::WithResult(const Caller& caller, const JobRow& row,
                                         const std::stop_token& stop) {
  std::optional<v1::JobRequest> restricted;
  if (HasHiddenColumns(caller, row)) {
    FS_ASSIGN_OR_RETURN(restricted, AllowedRequest(caller, row));
  }
  v1::Job job = Outline(row);
  if (row.state != JobState::kSucceeded) return job;
  FS_ASSIGN_OR_RETURN(*job.mutable_result(), ResultOf(caller, row, stop));
  if (restricted) ConcealColumns(caller, *std::move(restricted), *job.mutable_result());
  return job;
}

absl::StatusOr<v1::Job> Jobs::Get(const Caller& caller, const std::string& name,
                                  const std::stop_token& stop) {
  FS_ASSIGN_OR_RETURN(const JobRow row, Find(caller, name));
  return WithResult(caller, row, stop);
}

absl::StatusOr<v1::ListJobsResponse> Jobs::List(const Caller& caller,
                                                const v1::ListJobsRequest& request) {
  FS_RETURN_IF_ERROR(CheckEnums(request));
  FS_ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  JobTable::Filter filter{.tenant = caller.tenant};
  if (!caller.admin) filter.submitter = caller.name;
  if (request.state() != v1::Job::STATE_UNSPECIFIED)
    filter.state = static_cast<JobState>(request.state());
  if (!request.page_token().empty()) {
    const std::pair<std::string, std::string> last =
        absl::StrSplit(request.page_token(), absl::MaxSplits('.', 1));
    int64_t micros = 0;
    if (!absl::SimpleAtoi(last.first, &micros) || !IsResourceId(last.second)) {
      return absl::InvalidArgumentError("page_token is not from an earlier page");
    }
    filter.before = absl::FromUnixMicros(micros);
    filter.before_id = last.second;
  }
  FS_ASSIGN_OR_RETURN(std::vector<JobRow> rows, table_.List(filter, size + 1));
  v1::ListJobsResponse response;
  if (std::ssize(rows) > size) {
    rows.pop_back();
    response.set_next_page_token(
        absl::StrCat(absl::ToUnixMicros(rows.back().create_time), ".", rows.back().id));
  }
  for (const JobRow& row : rows) *response.add_jobs() = OutlineFor(caller, row);
  return response;
}

absl::Status Jobs::Watch(const Caller& caller, const std::string& name, const std::stop_token& stop,
                         const std::function<void(const v1::Job&)>& send) {
  FS_ASSIGN_OR_RETURN(const JobRow row, Find(caller, name));
  std::string sent;
  return runner_.Watch(row.id, stop, [&]() -> absl::StatusOr<bool> {
    FS_ASSIGN_OR_RETURN(const v1::Job job, Get(caller, name, stop));
    if (std::string now = job.SerializeAsString(); now != sent) {
      sent = std::move(now);
      send(job);
    }
    return job.has_end_time();
  });
}

absl::StatusOr<v1::Job> Jobs::Cancel(const Caller& caller, const std::string& name,
                                     const std::stop_token& stop) {
  FS_ASSIGN_OR_RETURN(JobRow row, Find(caller, name));
  FS_ASSIGN_OR_RETURN(const bool cancelled, table_.Cancel(caller.tenant, row.id));
  FS_ASSIGN_OR_RETURN(row, Find(caller, name));
  if (cancelled) {
    LogJob(row);
    runner_.Heartbeat();
  }
  absl::StatusOr<v1::Job> job = WithResult(caller, row, stop);
  return kAttributeNotAllowed.Explains(job.status()) ? OutlineFor(caller, row) : job;
}

absl::Status Jobs::Delete(const Caller& caller, const std::string& name) {
  FS_ASSIGN_OR_RETURN(const JobRow row, Find(caller, name));
  FS_RETURN_IF_ERROR(table_.Delete(row));
  Log("job deleted", {{"job", row.id}, {"tenant", caller.tenant}, {"by", caller.name}});
  runner_.Heartbeat();
  if (row.graph_erased()) return absl::OkStatus();
  // A result repeats its request's lists of people, and no erasure could find it without its job.
  if (const auto in_use = table_.Results(row.scope); in_use.ok() && !in_use->contains(row.result))
    workspace_.artifacts().EraseArtifact(row.scope, row.result).IgnoreError();
  catalog_.Erase(row.scope).IgnoreError();  // Or else the janitor will.
  return absl::OkStatus();
}

}  // namespace fairseed
