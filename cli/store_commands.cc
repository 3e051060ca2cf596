// `graphs` and `jobs`: what a server or a data folder holds.

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "cli/commands.h"
#include "cli/graph_files.h"
#include "cli/id_files.h"
#include "cli/option_names.h"
#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/enum_names.h"
#include "lib/report/headline.h"
#include "lib/report/phrases.h"
#include "lib/report/text.h"
#include "lib/report/warning_text.h"

namespace fairseed {
namespace {

std::string When(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(time.seconds()),
                          absl::UTCTimeZone());
}

template <typename Graphs>
TextTable GraphRows(const Graphs& graphs) {
  TextTable table{{{"Graph", "Version", "People", "Edges", "Stored (UTC)"}}};
  for (const v1::Graph& graph : graphs) {
    table.rows.push_back({graph.name(), absl::StrCat(graph.version()),
                          Thousands(graph.node_count()), Thousands(graph.edge_count()),
                          When(graph.create_time())});
  }
  return table;
}

Document AboutGraph(const v1::Graph& graph) {
  Document document = {GraphRows(std::array{graph})};
  TextTable attributes{{{"Attribute", "Values", "Blank"}}};
  for (const auto& attribute : graph.attributes()) {
    attributes.rows.push_back(
        {attribute.name(), Thousands(attribute.value_count()), Thousands(attribute.blank_count())});
  }
  if (!graph.attributes().empty()) document.emplace_back(attributes);
  document.emplace_back(Paragraph{DescribeGraph(graph, /*after_import=*/true)});
  if (const auto& categories = graph.log().categories(); !categories.empty()) {
    const std::vector<std::string> names(categories.begin(), categories.end());
    document.emplace_back(Paragraph{absl::StrCat("Its categories are ", QuotedList(names), ".")});
  }
  if (graph.direction() == v1::DIRECTION_ASSUME_UNDIRECTED) {
    document.emplace_back(
        Paragraph{"The edges are assumed to be undirected; --direction says otherwise."});
  }
  std::vector<Warning> warnings;
  AddImportWarnings(graph, warnings);
  for (const Warning& warning : warnings) document.emplace_back(Paragraph{SentenceOf(warning)});
  return document;
}

Document AboutErasure(const v1::ErasePeopleResponse& reply) {
  std::string counts = absl::StrCat("Erased ", People(reply.erased()), ".");
  if (reply.not_found() > 0)
    absl::StrAppend(&counts, " Ids not found: ", Thousands(reply.not_found()), ".");
  absl::StrAppend(&counts, " Versions deleted: ", Thousands(reply.deleted_versions()),
                  ". Jobs deleted: ", Thousands(reply.deleted_jobs()), ".");
  if (reply.kept_jobs() > 0) {
    absl::StrAppend(&counts, " Jobs that stay readable, but cannot be computed again: ",
                    Thousands(reply.kept_jobs()), ".");
  }
  Document document = {Paragraph{counts},
                       Paragraph{"Every id given stays out of later uploads to this name, until "
                                 "fairseed graphs readmit lets it in."}};
  if (reply.has_graph()) document.emplace_back(GraphRows(std::array{reply.graph()}));
  for (const std::string& other : reply.also_in())
    document.emplace_back(Paragraph{
        "Note: " + other + " has the same content, and keeps it until they are erased there too."});
  return document;
}

Paragraph AboutReadmission(const v1::ReadmitPeopleResponse& reply) {
  std::string text = absl::StrCat("Later uploads may hold ", People(reply.readmitted()), " again.");
  if (reply.not_found() > 0)
    absl::StrAppend(&text, " Ids that were not kept out: ", Thousands(reply.not_found()), ".");
  return {absl::StrCat(text, " Still kept out: ", People(reply.still_erased()), ".")};
}

template <typename Jobs>
TextTable JobRows(const Jobs& jobs) {
  TextTable table{{{"Job", "State", "Call", "Graph", "Accepted (UTC)"}}};
  for (const v1::Job& job : jobs) {
    const std::string graph = job.graph().empty() ? "inline" : job.graph();
    table.rows.push_back({job.name(), EnumName(job.state()), job.call(),
                          graph + (job.graph_erased() ? " (erased version)" : ""),
                          When(job.create_time())});
  }
  return table;
}

Document AboutJob(const v1::Job& job) {
  Document document = {JobRows(std::array{job})};
  const auto add = [&](const Document& more) {
    document.insert(document.end(), more.begin(), more.end());
  };
  if (!job.progress().activity().empty())
    add({Paragraph{"It is " + job.progress().activity() + "."}});
  if (job.has_error())
    add({Paragraph{absl::StrCat(job.error().reason(), ": ", job.error().message())}});
  const v1::JobResult& result = job.result();
  if (result.has_find_fair_seeds()) add(Summarize(result.find_fair_seeds()));
  if (result.has_evaluate_seeds()) add(Summarize(result.evaluate_seeds()));
  if (result.has_compare_methods()) add(Summarize(result.compare_methods()));
  if (result.has_review_campaign()) add(Summarize(result.review_campaign()));
  if (result.has_learn_influence()) add(Summarize(result.learn_influence()));
  if (result.has_train_embedding()) add(Summarize(result.train_embedding()));
  if (result.has_evaluate_embedding()) add(Summarize(result.evaluate_embedding()));
  return document;
}

class StoreCommand : public Command {
 public:
  absl::Status Run(const std::stop_token& stop) final {
    if (!where_.is_persistent()) return InvalidArgument("give --server or --data-dir");
    if (name_.empty() != (action_ == "list"))
      return InvalidArgument(action_, name_.empty() ? " needs a name" : " takes no name");
    if (!where_.data_dir.empty() && action_ != "upload" &&
        !std::filesystem::exists(where_.data_dir + "/jobs.sqlite")) {
      return absl::NotFoundError(absl::StrCat(Printable(where_.data_dir), " is no data folder"));
    }
    FS_ASSIGN_OR_RETURN(const auto connection, Connection::Open(where_, stop));
    return Act(*connection);
  }

 protected:
  void DeclareActions(Flags& flags, const std::vector<std::string>& actions) {
    const auto take = [this, actions](const std::string& action) {
      return std::ranges::count(actions, action_ = action) > 0;
    };
    flags.Custom("action", absl::StrJoin(actions, "|"), Flags::Values::kOne, take, "Default: list");
    flags.Text("name", "NAME", name_, "Which one");
    flags.Switch("--json", json_, "Print the reply as JSON, and nothing else");
  }

  virtual absl::Status Act(const Connection& connection) = 0;

  template <typename Reply, typename About>
  absl::Status Print(absl::StatusOr<Reply> reply, const About& about) const {
    FS_RETURN_IF_ERROR(reply.status());
    UseFlags(*reply);
    std::cout << (json_ ? ToJson(*reply) : ToText({about(*reply)}));
    return absl::OkStatus();
  }

  ConnectionOptions where_;
  std::string action_ = "list";
  std::string name_;
  bool json_ = false;
};

class ManageGraphs final : public StoreCommand {
  void Declare(Flags& flags) override {
    DeclareActions(flags,
                   {"list", "get", "upload", "append", "import", "delete", "erase", "readmit"});
    flags.Switch("--append", append_, "For import: add the files to the graph, as append does");
    flags.Switch("--force", force_, "Delete the graph's jobs and their results too");
    flags.Field("--people", erase_, "ids", "For erase and readmit: the people's ids");
    lists_.Declare(
        flags, "--people-file", [this] { return erase_.mutable_ids(); }, /*may_be_empty=*/false,
        "The same, from a table of ids");
    flags.Switch("--all", all_, "For readmit: everyone who was erased from this name");
    files_.Declare(flags);
    where_.Declare(flags);
  }

  absl::Status Act(const Connection& connection) override {
    const std::string name = FullName("graphs/", name_);
    if (append_ && action_ != "import") return InvalidArgument("--append is only for import");
    if (append_ || action_ == "append") {
      if (!files_.given() && files_.nodes.empty())
        return InvalidArgument("an append needs --events, --edges or --nodes");
    } else if (files_.given() != (action_ == "upload" || action_ == "import")) {
      return InvalidArgument(
          "upload, append and import need --edges or --events, and the other actions take neither");
    }
    FS_RETURN_IF_ERROR(lists_.Read(files_.import, {}).status());
    if (action_ == "readmit") {
      if (erase_.ids().empty() != all_)
        return InvalidArgument("readmit needs either --people or --people-file, or --all");
      auto request = Named<v1::ReadmitPeopleRequest>(name);
      *request.mutable_ids() = erase_.ids();
      request.set_all(all_);
      return Print(connection.Call(&Stub::ReadmitPeople, request), AboutReadmission);
    }
    if (all_) return InvalidArgument("--all is only for readmit");
    if (erase_.ids().empty() == (action_ == "erase"))
      return InvalidArgument(
          "erase needs --people or --people-file, and only erase and readmit take them");
    if (action_ == "erase") {
      erase_.set_name(name);
      return Print(connection.Call(&Stub::ErasePeople, erase_), AboutErasure);
    }
    if (action_ == "upload" || action_ == "append") {
      const auto header = Named<v1::UploadGraphRequest::Header>(name);
      bool may_be_stored = false;
      return Print(files_.Upload(connection, header, may_be_stored, action_ == "append"),
                   AboutGraph);
    }
    if (action_ == "import") {
      auto request = Named<v1::ImportGraphRequest>(name);
      *request.mutable_options() = files_.Options();
      request.set_append(append_);
      request.set_edges(files_.edges);
      request.set_nodes(files_.nodes);
      request.set_events(files_.events);
      request.set_backtest_events(files_.backtest_events);
      return Print(connection.Call(&Stub::ImportGraph, request), AboutGraph);
    }
    if (action_ == "get")
      return Print(connection.Call(&Stub::GetGraph, Named<v1::GetGraphRequest>(name)), AboutGraph);
    if (action_ == "delete") {
      auto request = Named<v1::DeleteGraphRequest>(name);
      request.set_force(force_);
      return Print(connection.Call(&Stub::DeleteGraph, request),
                   [&](auto&) { return Paragraph{"Deleted " + name + "."}; });
    }
    v1::ListGraphsRequest request;
    v1::ListGraphsResponse all;
    do {
      FS_ASSIGN_OR_RETURN(const auto page, connection.Call(&Stub::ListGraphs, request));
      all.mutable_graphs()->MergeFrom(page.graphs());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return Print(absl::StatusOr<v1::ListGraphsResponse>(all),
                 [](auto& list) { return GraphRows(list.graphs()); });
  }

  GraphFiles files_;
  IdFiles lists_;
  v1::ErasePeopleRequest erase_;
  bool force_ = false;
  bool all_ = false;
  bool append_ = false;
};

class ManageJobs final : public StoreCommand {
  void Declare(Flags& flags) override {
    DeclareActions(flags, {"list", "get", "watch", "cancel", "delete"});
    flags.Field("--state", list_, "state", "List only these");
    flags.Field("--limit", list_, "page_size",
                "List this many, from the newest (default: 100; at most 1,000)");
    flags.Field("--page", list_, "page_token", "Go on after an earlier list");
    where_.Declare(flags);
  }

  absl::Status Act(const Connection& connection) override {
    const std::string name = FullName("jobs/", name_);
    if (action_ == "watch" && !where_.server.empty()) {
      const absl::StatusOr<v1::Job> job = connection.Await(name);
      FS_RETURN_IF_ERROR(Print(job, AboutJob));
      return ErrorOf(*job);
    }
    if (action_ == "watch") return InvalidArgument("only a server runs queued jobs; give --server");
    if (action_ == "get")
      return Print(connection.Call(&Stub::GetJob, Named<v1::GetJobRequest>(name)), AboutJob);
    if (action_ == "delete") {
      return Print(connection.Call(&Stub::DeleteJob, Named<v1::DeleteJobRequest>(name)),
                   [&](auto&) { return Paragraph{"Deleted " + name + "."}; });
    }
    if (action_ == "cancel") {
      return Print(connection.Call(&Stub::CancelJob, Named<v1::CancelJobRequest>(name)),
                   [](auto& job) { return JobRows(std::array{job}); });
    }
    return Print(connection.Call(&Stub::ListJobs, list_), [](const v1::ListJobsResponse& page) {
      Document document = {JobRows(page.jobs())};
      if (!page.next_page_token().empty())
        document.emplace_back(Paragraph{"For more, add --page " + page.next_page_token()});
      return document;
    });
  }

  v1::ListJobsRequest list_;
};

}  // namespace

std::unique_ptr<Command> GraphsCommand() { return std::make_unique<ManageGraphs>(); }
std::unique_ptr<Command> JobsCommand() { return std::make_unique<ManageJobs>(); }

}  // namespace fairseed
