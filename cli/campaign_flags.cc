#include "cli/campaign_flags.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "cli/option_names.h"
#include "lib/base/status_macros.h"
#include "lib/io/seed_table.h"
#include "lib/storage/location.h"

namespace fairseed {
namespace {

struct List {
  const char* field;
  const char* help;
};

constexpr std::array kLists = {
    List{"must_include", "Ids that must be seeds"}, List{"exclude", "Ids that must not be seeds"},
    List{"engaged", "Replanning: ids that have accepted; they count toward k and the budget"},
    List{"declined", "Replanning: ids that have declined"}};

bool ParsePercent(std::string_view text, double& fraction) {
  if (!absl::SimpleAtod(absl::StripSuffix(text, "%"), &fraction)) return false;
  fraction /= 100;
  return true;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadIds(const std::string& path,
                                                 const std::string& encoding,
                                                 const std::stop_token& stop) {
  FS_ASSIGN_OR_RETURN(std::string bytes, ReadWhole(path, stop));
  return ReadSeedIds({path, std::move(bytes)}, encoding);
}

void DeclareLearningFlags(Flags& flags, const std::function<v1::LearningOptions*()>& options) {
  const auto add = [options](const std::string& name) {
    v1::LearningOptions& learning = *options();
    if (name != "none") learning.add_edge_columns(name);
    return true;
  };
  flags.Custom("--learn-from-columns", "COLUMN|none", Flags::Values::kList, add,
               "Edge columns to try as covariates of the log (default: the numeric ones)");
}

void DeclareModelFlags(Flags& flags, google::protobuf::Message& request,
                       v1::DiffusionOptions& diffusion) {
  flags.Heading("Model");
  const auto model = [&diffusion](const std::string& name) {
    const bool threshold = absl::EqualsIgnoreCase(name, "lt");
    diffusion.set_model(threshold ? v1::DIFFUSION_MODEL_LINEAR_THRESHOLD
                                  : v1::DIFFUSION_MODEL_INDEPENDENT_CASCADE);
    return threshold || absl::EqualsIgnoreCase(name, "ic");
  };
  flags.Custom("--model", "ic|lt", Flags::Values::kOne, model,
               "Independent cascade (default) or linear threshold");
  flags.Field(
      "--probability", diffusion, "probability",
      "For every edge (default: learned from the log, or the edge table's, or else 1 / in-degree)");
  flags.Switch(
      "--weighted-cascade", [&diffusion] { diffusion.set_weighted_cascade(true); },
      "Use 1 / in-degree even if the graph has a log or probabilities");
  flags.Field("--viral-coefficient", diffusion, "viral_coefficient",
              "With no log: scale 1 / in-degree so that an adopter brings in this many more");
  flags.Exclude("--probability", "--weighted-cascade");
  flags.Exclude("--probability", "--viral-coefficient");
  flags.Exclude("--weighted-cascade", "--viral-coefficient");
  DeclareLearningFlags(flags, [&diffusion] { return diffusion.mutable_learning(); });
  const auto topic = [&diffusion](const std::string& text) {
    v1::DiffusionOptions::Topic& added = *diffusion.add_topics();
    std::string share = "1";
    if (!SplitPair(text, *added.mutable_column(), share)) added.set_column(text);
    double value = 0;
    const bool is_number = absl::SimpleAtod(share, &value);
    added.set_share(value);
    return is_number;
  };
  flags.Custom("--topics", "COLUMN[=SHARE]", Flags::Values::kList, topic,
               "The campaign's mix of the edges' topics");
  flags.Field("--topic-columns", diffusion, "topic_columns",
              "The edge columns that are topics (default: all other numeric ones)");
  flags.Field("--max-hops", diffusion, "max_hops", "A deadline, in steps from a seed");
  flags.Field("--acceptance", diffusion, "acceptance", "The probability that a seed accepts");
  flags.Field("--acceptance-column", diffusion, "acceptance_attribute", "The same for each person");
  flags.Exclude("--acceptance", "--acceptance-column");
  flags.Field("--cascades", request, "simulation.cascades", "Run exactly this many cascades");
  flags.Field("--half-width", request, "simulation.half_width",
              "Simulate until the intervals are this narrow, as a fraction (default: relative to "
              "the reach)");
  flags.Exclude("--cascades", "--half-width");
}

void SelectionFlags::DeclareTargets(Flags& flags) {
  flags.Heading("Targets, for optimize");
  const auto gap = [this](const std::string& text) {
    double fraction = 0;
    if (!ParsePercent(text, fraction)) return false;
    request_.mutable_targets()->set_max_gap(fraction);
    return true;
  };
  flags.Custom("--max-gap", "POINTS", Flags::Values::kOne, gap,
               "Parity: the best group leads the worst by at most this many percentage points");
  flags.Field("--min-ratio", request_, "targets.min_ratio",
              "Parity: the worst group gets at least this fraction of the best one's reach");
  flags.Field("--aversion", request_, "targets.inequality_aversion",
              "Welfare: 0 for none, to 100 (default: 2)");
  const auto floor = [this](const std::string& text) {
    const size_t colon = text.rfind(':');
    double fraction = 0;
    if (colon == std::string::npos || !ParsePercent(text.substr(colon + 1), fraction)) return false;
    v1::Targets::Floor& added = *request_.mutable_targets()->add_floors();
    added.set_fraction(fraction);
    const std::string group = text.substr(0, colon);
    if (!SplitPair(group, *added.mutable_attribute(), *added.mutable_value()))
      added.set_value(group);
    return true;
  };
  flags.Custom("--floor", "[COLUMN=]VALUE:PERCENT", Flags::Values::kRepeated, floor,
               "The least reach for a group; may be repeated");
}

void SelectionFlags::Declare(Flags& flags) {
  flags.Heading("Selection");
  flags.Field("--effort", request_, "effort",
              "quick takes a fraction of the time, for a little less reach");
  DeclareTargets(flags);
  flags.Heading("Constraints");
  flags.Field("--budget", request_, "constraints.budget",
              "The most that the seeds may cost together");
  flags.Field("--cost-column", request_, "constraints.cost_attribute",
              "What seeding each person costs");
  for (size_t i = 0; i < kLists.size(); ++i) {
    const std::string flag = FlagFor(kLists[i].field);
    flags.Field(flag, request_, std::string("constraints.") + kLists[i].field, kLists[i].help);
    flags.Text(flag + "-file", "FILE", list_files_[i], "The same, from a table of ids");
  }
  DeclareFilter(
      flags, "--exclude-where",
      [this] { return request_.mutable_constraints()->mutable_exclude_where(); },
      "These people must not be seeds");
  DeclareEmbeddingFlags(flags, request_, [this] { return request_.mutable_embedding(); });
  flags.Field("--clusters", request_, "clustering.clusters", "That share the seeds (default: 4)");
  flags.Field("--centroids", request_, "clustering.centroids",
              "For normal-embedding: take the centroids of k clusters");
}

absl::StatusOr<std::vector<std::string>> SelectionFlags::ReadLists(const std::string& encoding,
                                                                   const std::stop_token& stop) {
  for (size_t i = 0; i < kLists.size(); ++i) {
    if (list_files_[i].empty()) continue;
    FS_ASSIGN_OR_RETURN(const auto ids, ReadIds(list_files_[i], encoding, stop));
    const auto* field = v1::Constraints::descriptor()->FindFieldByName(kLists[i].field);
    for (const std::string& id : ids)
      v1::Constraints::GetReflection()->AddString(request_.mutable_constraints(), field, id);
  }
  return std::vector(list_files_.begin(), list_files_.end());
}

}  // namespace fairseed
