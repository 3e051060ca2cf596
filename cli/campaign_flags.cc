#include "cli/campaign_flags.h"

#include <array>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cli/option_names.h"
#include "google/protobuf/util/time_util.h"

namespace fairseed {
namespace {

struct List {
  const char* name;
  google::protobuf::RepeatedPtrField<std::string>* (v1::Constraints::*field)();
  const char* help;
};

constexpr std::array kLists = {
    List{"must_include", &v1::Constraints::mutable_must_include, "Ids that must be seeds"},
    List{"exclude", &v1::Constraints::mutable_exclude, "Ids that must not be seeds"},
    List{"engaged", &v1::Constraints::mutable_engaged,
         "Replanning: ids that have accepted; they count toward k and the budget"},
    List{"declined", &v1::Constraints::mutable_declined, "Replanning: ids that have declined"}};

void DeclareTargets(Flags& flags, v1::FindFairSeedsRequest& request) {
  flags.Heading("Targets, for optimize");
  const auto gap = [&request](const std::string& text) {
    double fraction = 0;
    if (!ParsePercent(text, fraction)) return false;
    request.mutable_targets()->set_max_gap(fraction);
    return true;
  };
  flags.Custom("--max-gap", "POINTS", Flags::Values::kOne, gap,
               "Parity: the best group leads the worst by at most this many percentage points");
  flags.Field("--min-ratio", request, "targets.min_ratio",
              "Parity: the worst group gets at least this fraction of the best one's reach");
  flags.Field("--aversion", request, "targets.inequality_aversion",
              "Welfare: 0 for none, to 100 (default: 2)");
  const auto floor = [&request](const std::string& text) {
    const size_t colon = text.rfind(':');
    double fraction = 0;
    if (colon == std::string::npos || !ParsePercent(text.substr(colon + 1), fraction)) return false;
    v1::Targets::Floor& added = *request.mutable_targets()->add_floors();
    added.set_fraction(fraction);
    const std::string group = text.substr(0, colon);
    if (!SplitPair(group, *added.mutable_attribute(), *added.mutable_value()))
      added.set_value(group);
    return true;
  };
  flags.Custom("--floor", "[COLUMN=]VALUE:PERCENT", Flags::Values::kRepeated, floor,
               "The least reach for a group; may be repeated");
}

bool ParseDuration(std::string_view text, google::protobuf::Duration& duration) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}, {"w", 604'800}};
  for (const auto& [unit, seconds] : kUnits) {
    double count = 0;
    if (absl::ConsumeSuffix(&text, unit)) {
      if (!absl::SimpleAtod(text, &count) || !(count >= 0 && count * seconds < 1e10)) return false;
      duration = google::protobuf::util::TimeUtil::MicrosecondsToDuration(
          std::llround(count * seconds * 1e6));
      return true;
    }
  }
  return false;
}

// "COLUMN=MIN:MAX", where either number may be missing.
bool ParseQuota(const std::string& text, v1::Constraints::Quota& quota) {
  const size_t equals = text.rfind('=');
  const std::vector<std::string> bounds = absl::StrSplit(text.substr(equals + 1), ':');
  if (equals == std::string::npos || bounds.size() != 2) return false;
  std::array<int, 2> numbers{};
  for (size_t i = 0; i < bounds.size(); ++i) {
    if (!bounds[i].empty() && !absl::SimpleAtoi(bounds[i], &numbers[i])) return false;
  }
  quota.set_attribute(text.substr(0, equals));
  quota.set_min(numbers[0]);
  if (!bounds[1].empty()) quota.set_max(numbers[1]);
  return true;
}

}  // namespace

bool ParsePercent(std::string_view text, double& fraction) {
  if (!absl::SimpleAtod(absl::StripSuffix(text, "%"), &fraction)) return false;
  fraction /= 100;
  return true;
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
  flags.Field("--category", diffusion, "category",
              "The campaign is like the log's items of this category");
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
  flags.Custom(
      "--within", "DURATION", Flags::Values::kOne,
      [&diffusion](auto& text) { return ParseDuration(text, *diffusion.mutable_within()); },
      "With a log: count only those who are reached by then, as in 90m, 36h, 7d or 2w");
  flags.Field("--acceptance", diffusion, "acceptance",
              "The probability that a seed accepts (default: 1, or with a log their chance of not "
              "having left)");
  flags.Field("--acceptance-column", diffusion, "acceptance_attribute", "The same for each person");
  flags.Exclude("--acceptance", "--acceptance-column");
  flags.Field("--cascades", request, "simulation.cascades", "Run exactly this many cascades");
  flags.Field("--half-width", request, "simulation.half_width",
              "Simulate until the intervals are this narrow, as a fraction (default: relative to "
              "the reach)");
  flags.Exclude("--cascades", "--half-width");
}

void DeclareSelectionFlags(Flags& flags, v1::FindFairSeedsRequest& request, IdFiles& lists) {
  flags.Heading("Selection");
  flags.Field("--effort", request, "effort",
              "quick, standard and thorough give up about 2%, 1% and 0.2% of the reach");
  DeclareTargets(flags, request);
  flags.Heading("Constraints");
  flags.Field("--cost-column", request, "constraints.cost_attribute",
              "What seeding each person costs");
  for (const List& list : kLists) {
    const std::string flag = FlagFor(list.name);
    flags.Field(flag, request, std::string("constraints.") + list.name, list.help);
    lists.Declare(
        flags, flag + "-file",
        [&request, list] { return (request.mutable_constraints()->*list.field)(); },
        /*may_be_empty=*/true, std::string(list.help) + "; from a table");
  }
  flags.Custom(
      "--quota", "COLUMN=MIN:MAX", Flags::Values::kOne,
      [&request](auto& text) {
        return ParseQuota(text, *request.mutable_constraints()->mutable_quota());
      },
      "The seeds for each value of one column; either bound may be empty");
  DeclareFilter(
      flags, "--exclude-where",
      [&request] { return request.mutable_constraints()->mutable_exclude_where(); },
      "These people must not be seeds");
  DeclareEmbeddingFlags(flags, request, [&request] { return request.mutable_embedding(); });
  flags.Field("--clusters", request, "clustering.clusters", "That share the seeds (default: 4)");
  flags.Field("--centroids", request, "clustering.centroids",
              "For normal-embedding: take the centroids of k clusters");
}

}  // namespace fairseed
