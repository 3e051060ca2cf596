#include "services/orchestrator/jobs/column_access.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/learning.h"
#include "lib/campaign/requests.h"
#include "lib/campaign/scenario.h"
#include "lib/embedding/options.h"
#include "lib/graph/people.h"
#include "services/orchestrator/jobs/column_use.h"

namespace fairseed {
namespace {

template <typename Field, typename Predicate>
void KeepIf(Field& field, const Predicate& keep) {
  field.erase(std::remove_if(field.begin(), field.end(), std::not_fn(keep)), field.end());
}

// The error for `problem`, with the command that changes the list.
absl::Status NotAllowed(const Caller& caller, std::string_view problem) {
  return kAttributeNotAllowed(
      problem,
      ". A query token may use only the attributes on its list, which is empty until the server's "
      "operator sets it: fairseed token --access FILE --tenant ",
      caller.tenant, " --name ", caller.name, " --update --attributes NAME,...");
}

// Cascades spread by these, so like the edges themselves they serve every caller.
bool GivesProbabilities(std::string_view column) {
  return column == kProbabilityColumn || column == kSharesColumn || column == kExposuresColumn;
}

// `allowed` are the default edge columns that the caller may use. An empty list would mean all
// columns again, so then the answer is that of a graph that has none.
absl::Status NameEdgeColumns(const std::vector<std::string>& allowed,
                             v1::DiffusionOptions& diffusion) {
  if (!ReadsDefaultEdgeColumns(diffusion)) return absl::OkStatus();
  diffusion.mutable_topic_columns()->Add(allowed.begin(), allowed.end());
  return allowed.empty() ? LacksTopics(ColumnsOnly({}), diffusion).status() : absl::OkStatus();
}

absl::Status NameEdgeColumns(const std::vector<std::string>& allowed,
                             v1::EmbeddingOptions& embedding, const Caller& caller) {
  if (!ReadsDefaultEdgeColumns(embedding)) return absl::OkStatus();
  embedding.mutable_edge_columns()->Add(allowed.begin(), allowed.end());
  if (!allowed.empty()) return absl::OkStatus();
  if (embedding.edge_attributes() != v1::EmbeddingOptions::EDGE_ATTRIBUTES_UNSPECIFIED ||
      embedding.ablation() != v1::EmbeddingOptions::ABLATION_UNSPECIFIED) {
    return NotAllowed(caller, "this embedding needs an edge column that the token may use");
  }
  embedding.set_edge_attributes(v1::EmbeddingOptions::EDGE_ATTRIBUTES_NONE);
  return absl::OkStatus();
}

template <typename Holder>
void NameLearningColumns(const Caller& caller, const Graph& graph, Holder& holder) {
  if (holder.has_learning()) return;
  v1::LearningOptions& learning = *holder.mutable_learning();
  for (const std::string& name : DefaultLearningColumns(graph)) {
    if (caller.MayUse(name)) learning.add_edge_columns(name);
  }
}

}  // namespace

void ConcealColumns(const Caller& caller, v1::Graph& description) {
  if (caller.admin) return;
  const auto allowed = [&](const std::string& name) { return caller.MayUse(name); };
  const auto of_allowed = [&](const auto& option) { return allowed(option.attribute()); };
  KeepIf(*description.mutable_attributes(), [&](const auto& one) { return allowed(one.name()); });
  KeepIf(*description.mutable_edge_columns(),
         [&](const std::string& name) { return allowed(name) || GivesProbabilities(name); });
  v1::ImportSummary& summary = *description.mutable_import_summary();
  KeepIf(*summary.mutable_text_edge_columns(), allowed);
  summary.clear_notes();  // They are free text, and can quote any column.
  // To this caller, the tables never had the rows of other kinds, nor the column that told them.
  summary.set_edge_rows(summary.edge_rows() - summary.other_kinds());
  summary.clear_other_kinds();
  const auto conceal_log = [&](v1::Log& log) {
    log.set_rows(log.rows() - log.other_kinds());
    log.clear_other_kinds();
    if (!allowed(kCategoryColumn)) log.clear_categories();
  };
  if (description.has_log()) conceal_log(*description.mutable_log());
  if (description.has_backtest_log()) conceal_log(*description.mutable_backtest_log());
  if (!description.has_import_options()) return;

  // The other options can name columns, or values that they hold.
  const v1::ImportOptions& given = description.import_options();
  v1::ImportOptions shown;
  shown.set_direction(given.direction());
  shown.set_id_type(given.id_type());
  KeepIf(*shown.mutable_ranges() = given.ranges(), of_allowed);
  KeepIf(*shown.mutable_keep() = given.keep(), of_allowed);
  if (shown.keep_size() < given.keep_size()) summary.clear_filtered_out();
  *description.mutable_import_options() = std::move(shown);
}

void ConcealHistories(v1::JobResult& result) {
  ForEachMessage(result, [](google::protobuf::Message& message) {
    if (auto* seed = google::protobuf::DynamicCastMessage<v1::Seed>(&message))
      seed->clear_history();
  });
}

void ConcealColumns(const Caller& caller, v1::JobRequest request, v1::JobResult& result) {
  if (caller.admin) return;
  ConcealHistories(result);
  VisitCall(request, [&](const auto&, auto place) {
    auto& reply = *(result.*place)();
    const auto& notes = reply.graph().import_summary().notes();
    for (int i = reply.warnings_size(); i-- > 0;) {
      // A result of an earlier release has no codes, so this goes by the graph's own notes.
      const auto quoted = [&](auto& note) { return absl::StrContains(reply.warnings(i), note); };
      if (std::ranges::none_of(notes, quoted)) continue;
      reply.mutable_warnings()->DeleteSubrange(i, 1);
      if (i < reply.warning_codes_size()) reply.mutable_warning_codes()->DeleteSubrange(i, 1);
    }
    ConcealColumns(caller, *reply.mutable_graph());
    return absl::OkStatus();
  }).IgnoreError();  // A job has a call.
}

absl::Status RestrictToAllowedColumns(const Caller& caller, v1::JobRequest& request,
                                      v1::Graph description, const Graph& graph) {
  if (caller.admin) return absl::OkStatus();
  ConcealColumns(caller, description);
  const Graph visible = ColumnsOnly(description);
  for (const auto& [name, mark] : NamedColumns(request)) {
    if (!name.empty() && !caller.MayUse(name))
      return NotAllowed(caller, absl::StrCat("the token may not use the column ", Quoted(name)));
    if (mark == v1::HOLDS_ATTRIBUTE) FS_RETURN_IF_ERROR(RequireAttribute(visible, name).status());
  }

  FS_ASSIGN_OR_RETURN(const auto defaults, EdgeAttributeColumns(graph, {}));
  std::vector<std::string> allowed;
  for (const EdgeColumn* column : defaults) {
    if (caller.MayUse(column->name)) allowed.push_back(column->name);
  }
  absl::Status status = VisitCall(request, [&](auto& call, auto) {
    auto& subject = SubjectOf(call);
    if constexpr (requires { subject.people_reach(); }) {
      if (subject.people_reach())
        return kAdminRequired("each person's reach needs a token of the admin scope");
    }
    if constexpr (requires { subject.training_edges(); }) {
      if (subject.training_edges())
        return kAdminRequired("the training edges need a token of the admin scope");
    }
    if constexpr (requires { subject.diffusion(); }) {
      if (UsesLog(graph, subject.diffusion()))
        NameLearningColumns(caller, graph, *subject.mutable_diffusion());
    } else if constexpr (requires { subject.learning(); }) {
      NameLearningColumns(caller, graph, subject);
    }
    return absl::OkStatus();
  });
  ForEachMessage(request, [&](google::protobuf::Message& message) {
    using google::protobuf::DynamicCastMessage;
    if (auto* diffusion = DynamicCastMessage<v1::DiffusionOptions>(&message)) {
      status.Update(NameEdgeColumns(allowed, *diffusion));
    } else if (auto* embedding = DynamicCastMessage<v1::EmbeddingOptions>(&message)) {
      status.Update(NameEdgeColumns(allowed, *embedding, caller));
    }
  });
  return status;
}

absl::Status CheckColumnsAllowed(const Caller& caller, const internal::JobRecord::Columns& columns,
                                 std::string_view reader) {
  const auto allowed = [&](const std::string& name) { return caller.MayUse(name); };
  if (std::ranges::all_of(columns.names(), allowed)) return absl::OkStatus();
  return NotAllowed(caller, absl::StrCat(reader, " reads a column that the token may not use"));
}

}  // namespace fairseed
