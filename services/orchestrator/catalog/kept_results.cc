#include "services/orchestrator/catalog/kept_results.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/convert.h"
#include "lib/campaign/requests.h"
#include "lib/report/charts.h"
#include "services/orchestrator/catalog/stored.h"

namespace fairseed {
namespace {

constexpr char kKeptNotice[] =
    "People have since been erased from the graph, so this result can no longer be computed again. "
    "Its figures are those from before. Its embeddings, probabilities and other files about single "
    "people went with that version of the graph.";

// Returns the phrases in which warnings gave them.
std::vector<std::string> TakeExamples(v1::Graph& graph) {
  std::vector<std::string> phrases;
  v1::ImportSummary& summary = *graph.mutable_import_summary();
  for (auto* ids : {summary.mutable_only_in_nodes(), summary.mutable_only_in_edges()}) {
    if (ids->examples().empty()) continue;
    phrases.push_back(", such as " + QuotedList(ToVector(ids->examples())));
    ids->clear_examples();
  }
  return phrases;
}

// Reports of every release have this markup, and no text of a user's can, as that is escaped.
std::string KeptReport(std::string html, const std::vector<std::string>& phrases) {
  for (size_t start = 0; (start = html.find("<h2>Training for ")) != std::string::npos;)
    html.erase(start,
               std::min(html.find("<h2>", start + 1), html.find("<details>", start)) - start);
  for (const std::string& phrase : phrases) absl::StrReplaceAll({{EscapeHtml(phrase), ""}}, &html);
  absl::StrReplaceAll({{"</h1>", absl::StrCat("</h1><p><strong>", kKeptNotice, "</strong></p>")},
                       {">To repeat this run<", ">How this run was requested<"}},
                      &html);
  return html;
}

}  // namespace

absl::StatusOr<ErasureTable::Copy> CopyToKeep(Workspace& workspace, const std::string& tenant,
                                              const std::string& job, internal::JobRecord record,
                                              v1::JobResult result) {
  ErasureTable::Copy copy{.job = job};
  FS_RETURN_IF_ERROR(VisitCall(*record.mutable_request(), [&](auto&, auto place) {
    auto& reply = *(result.*place)();
    const std::vector<std::string> phrases = TakeExamples(*reply.mutable_graph());
    for (std::string& warning : *reply.mutable_warnings()) {
      for (const std::string& phrase : phrases) absl::StrReplaceAll({{phrase, ""}}, &warning);
    }
    reply.add_warnings(kKeptNotice);
    if (reply.report().empty()) return absl::OkStatus();
    absl::StatusOr<std::string> report = ReadArtifact(workspace, tenant, reply.report());
    if (absl::IsNotFound(report.status()) || IsLost(report.status())) return absl::OkStatus();
    if (!report.ok()) return report.status();
    copy.report_name = reply.report();
    copy.report = KeptReport(*std::move(report), phrases);
    return absl::OkStatus();
  }));
  TakeExamples(*record.mutable_graph());
  copy.record = record.SerializeAsString();
  copy.result = result.SerializeAsString();
  return copy;
}

}  // namespace fairseed
