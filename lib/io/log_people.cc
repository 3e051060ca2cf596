#include "lib/io/log_people.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/errors.h"
#include "lib/base/numbers.h"
#include "lib/base/parallel.h"
#include "lib/base/text.h"
#include "lib/graph/names.h"
#include "lib/io/column_names.h"
#include "lib/io/export.h"

namespace fairseed {
namespace {

// For each of `ids`, their person in the graph, or kUnknown.
std::vector<uint32_t> FindInGraph(const IdTable& graph, const IdTable& ids) {
  std::vector<uint32_t> nodes(ids.size());
  ParallelFor(ids.size(), [&](size_t i) {
    std::optional<NodeId> node = graph.Find(ids[i]);
    if (!node) node = graph.Find(PlainLogId(ids[i]));
    nodes[i] = node.value_or(LogPeople::kUnknown);
  });
  return nodes;
}

}  // namespace

std::string_view PlainLogId(std::string_view id) { return UnguardField(WithoutZeroDecimals(id)); }

LogPeople::LogPeople(const IdTable& graph, const IdTable& adopters, const IdTable& referrers)
    : graph_(graph),
      adopters_(adopters),
      adopter_numbers_(FindInGraph(graph, adopters)),
      referrer_numbers_(FindInGraph(graph, referrers)) {
  for (size_t i = 0; i < adopters.size(); ++i) {
    if (adopter_numbers_[i] == kUnknown) outsiders_.push_back(adopters[i]);
  }
  if (referrers.size() == 0) return;  // Then nothing tells outsiders apart.

  absl::flat_hash_set<std::string_view> outside;
  for (const std::string_view id : outsiders_) outside.insert(PlainLogId(id));
  for (size_t i = 0; i < referrers.size(); ++i) {
    if (referrer_numbers_[i] != kUnknown) continue;
    const std::string_view id = PlainLogId(referrers[i]);
    if (outside.contains(id)) {
      referrer_numbers_[i] = kOutsider;
    } else if (IsListed("NA None none - 0 -1", id)) {
      referrer_numbers_[i] = EventLog::kNoOne;
    } else {
      unknown_.push_back(id);
    }
  }
}

bool LogPeople::ReferrersArePeople() const {
  const size_t known =
      std::ranges::count_if(referrer_numbers_, [](uint32_t number) { return number < kUnknown; });
  return known * 10 >= unknown_.size();
}

absl::Status LogPeople::CheckSpelling(bool of_referrers, std::string_view name) const {
  const std::vector<std::string_view>& strangers = of_referrers ? unknown_ : outsiders_;
  if (strangers.empty()) return absl::OkStatus();
  absl::flat_hash_map<std::string, std::string_view> loose;
  for (const std::string_view id : strangers) loose.emplace(LooseId(id), id);
  size_t near = 0;
  std::string example;
  for (NodeId node = 0; node < graph_.size(); ++node) {
    const auto found = loose.find(LooseId(graph_[node]));
    if (found == loose.end() || near++ > 0) continue;
    example = absl::StrCat(Quoted(found->second), " where the graph has ", Quoted(graph_[node]));
  }
  // Ids in which letter case matters can agree in all else by chance, but seldom.
  if (near * 10 <= loose.size()) return absl::OkStatus();
  return InvalidArgument(name, " spells ", near, " of its ", of_referrers ? "referrers" : "ids",
                         " with other letter case or leading zeros than the graph: it has ",
                         example, "; write the ids alike in all tables");
}

absl::Status LogPeople::CheckOverlap(size_t brought_in, std::string_view name) const {
  // A log of a small part of the graph, or of a much larger population, is in order.
  const size_t matched = adopters_.size() - outsiders_.size();
  if (matched + brought_in > 0 &&
      (matched + brought_in) * 20 >= std::min(outsiders_.size(), graph_.size() - matched)) {
    return absl::OkStatus();
  }
  return InvalidArgument(name, " matches almost no one: ", matched, " of its ", adopters_.size(),
                         " people are in the graph. It has ids such as ", Quoted(outsiders_[0]),
                         ", and the graph such as ", Quoted(graph_[0]),
                         "; if its ids are in another column, use ", OptionName("person_column"));
}

}  // namespace fairseed
