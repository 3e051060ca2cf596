#include "lib/io/edge_columns.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/numbers.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

using Names = std::pair<std::string_view, std::string_view>;

constexpr auto kEndNames = std::to_array<Names>({{"source", "target"},
                                                 {"from", "to"},
                                                 {"src", "dst"},
                                                 {"src", "dest"},
                                                 {"source", "destination"},
                                                 {"sender", "recipient"},
                                                 {"sender", "receiver"},
                                                 {"node1", "node2"},
                                                 {"id1", "id2"},
                                                 {"user1", "user2"}});

// Pairs whose source is whichever stands first.
constexpr auto kRoleNames = std::to_array<Names>({{"followee", "follower"},
                                                  {"followed", "follower"},
                                                  {"following", "follower"},
                                                  {"influencer", "follower"},
                                                  {"influencer", "influenced"},
                                                  {"user", "follower"},
                                                  {"user", "followee"}});

// These show a header, but beside other columns the second may be a count.
constexpr auto kLooseNames =
    std::to_array<Names>({{"user", "followers"}, {"user", "follows"}, {"user", "following"}});

constexpr auto kInfluenced =
    std::to_array<std::string_view>({"follower", "followers", "influenced"});
constexpr auto kInfluencing = std::to_array<std::string_view>(
    {"followee", "followees", "followed", "following", "follows", "influencer"});

// Finds "source" as "Source", "source_id" or "SourceNodeId".
std::optional<size_t> FindEnd(std::span<const std::string> columns, std::string_view name) {
  const std::array keys = {absl::StrCat(name, "id"), absl::StrCat(name, "node"),
                           absl::StrCat(name, "nodeid"), absl::StrCat(name, "userid")};
  return FindColumn(columns,
                    std::to_array<std::string_view>({name, keys[0], keys[1], keys[2], keys[3]}));
}

std::optional<EndColumns> FindEnds(std::span<const std::string> columns,
                                   std::span<const Names> known) {
  for (const auto& [first, second] : known) {
    const auto a = FindEnd(columns, first);
    const auto b = a ? FindEnd(columns, second) : std::nullopt;
    if (b) return EndColumns{*a, *b};
  }
  return std::nullopt;
}

bool IsNoEnd(const std::string& name) {
  const std::string key = NameKey(name);
  return key.empty() || key == kWeightColumn || key == kProbabilityColumn || key == kSharesColumn ||
         key == kExposuresColumn;
}

absl::StatusOr<EndColumns> LocateEnds(const Table& table, const ImportOptions& options) {
  if (options.source_column.empty() != options.target_column.empty()) {
    return absl::InvalidArgumentError("name both the source column and the target column");
  }
  EndColumns ends;
  if (!options.source_column.empty()) {
    FS_ASSIGN_OR_RETURN(ends.source, RequireColumn(table, options.source_column));
    FS_ASSIGN_OR_RETURN(ends.target, RequireColumn(table, options.target_column));
    if (ends.source != ends.target) return ends;
    return absl::InvalidArgumentError("the source column is the target");
  }
  if (const auto named = FindEnds(table.columns, kEndNames)) return *named;
  if (const auto roles = FindEnds(table.columns, kRoleNames)) {
    const auto [first, second] = std::minmax(roles->source, roles->target);
    return EndColumns{first, second};
  }
  if (table.columns.size() < 2) {
    return absl::InvalidArgumentError(
        absl::StrCat(table.name,
                     " has one column; an edge table needs a source and a target, separated by a "
                     "comma, a semicolon, a tab or spaces"));
  }
  if (table.has_header && (IsUnnamed(table.columns[0]) ||
                           !std::ranges::all_of(table.columns | std::views::drop(2), IsNoEnd))) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot tell which columns of ", table.name, " hold an edge's ends: ",
                     QuotedList(table.columns), "; use --source-column and --target-column"));
  }
  return ends;
}

absl::Status CheckRoles(const Table& table, EndColumns ends, std::optional<Direction> direction) {
  for (const size_t end : {ends.source, ends.target}) {
    const auto is_end = [&](std::string_view role) {
      return FindEnd({&table.columns[end], 1}, role).has_value();
    };
    const bool influenced = std::ranges::any_of(kInfluenced, is_end);
    if (!influenced && std::ranges::none_of(kInfluencing, is_end)) continue;
    const std::string sign =
        absl::StrCat(table.name, " has the column ", Quoted(table.columns[end]));
    if (!direction) return AskForDirection(sign);
    const bool follows = influenced == (end == ends.source);
    if (*direction == (follows ? Direction::kInfluences : Direction::kFollows)) {
      return absl::InvalidArgumentError(absl::StrCat(
          sign, " as its ", end == ends.source ? "source" : "target", ", so its direction is ",
          follows ? "follows" : "influences", " (or undirected)"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

HeaderHints EdgeHints(const ImportOptions& options) {
  const auto is_header = [&options](std::span<const std::string> names) {
    const std::string key = NameKey(options.source_column);
    return FindEnds(names, kEndNames) || FindEnds(names, kRoleNames) ||
           FindEnds(names, kLooseNames) ||
           (!key.empty() && !ParseNumber(key) && FindColumn(names, {{key}}));
  };
  return {.id_columns = 2,
          .is_header = is_header,
          .has_header = options.edges_header,
          .skip_lines = options.skip_edge_lines};
}

absl::StatusOr<EndColumns> ChooseEnds(const Table& table, const ImportOptions& options) {
  FS_ASSIGN_OR_RETURN(const EndColumns ends, LocateEnds(table, options));
  FS_RETURN_IF_ERROR(CheckNameIsUnique(table, ends.source));
  FS_RETURN_IF_ERROR(CheckNameIsUnique(table, ends.target));
  FS_RETURN_IF_ERROR(CheckRoles(table, ends, options.direction));
  if (table.says_directed && !options.direction) {
    return AskForDirection(absl::StrCat("a comment in ", table.name, " says that it is directed"));
  }
  return ends;
}

absl::Status AskForDirection(std::string_view sign) {
  return absl::InvalidArgumentError(
      absl::StrCat(sign,
                   "; say what the row \"a, b\" means with --direction influences (a influences "
                   "b), follows (a follows b) or undirected"));
}

}  // namespace fairseed
