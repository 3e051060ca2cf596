#include "services/orchestrator/catalog/erased_people.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "lib/base/errors.h"
#include "lib/base/text.h"
#include "lib/campaign/people_lists.h"
#include "lib/graph/log_events.h"
#include "lib/graph/names.h"
#include "lib/io/filter.h"
#include "lib/io/waiting.h"

namespace fairseed {
namespace {

template <typename Bytes>
Bytes TakeBytes(std::string_view& text) {
  Bytes bytes{};
  text.remove_prefix(text.copy(bytes.data(), bytes.size()));
  return bytes;
}

template <typename Bytes>
Bytes Truncated(const std::array<char, KeyedDigest::kBytes>& digest) {
  std::string_view text(digest.data(), digest.size());
  return TakeBytes<Bytes>(text);
}

template <typename Predicate>
int RemoveTexts(google::protobuf::RepeatedPtrField<std::string>& texts, const Predicate& goes) {
  const int before = texts.size();
  texts.erase(std::remove_if(texts.begin(), texts.end(), goes), texts.end());
  return before - texts.size();
}

}  // namespace

std::string ExactId(std::string_view id) { return ToNfc(Trim(id)); }

absl::StatusOr<ErasedPeople> ErasedPeople::Decode(std::string_view bytes) {
  constexpr size_t kKeyBytes = KeyedDigest::kBytes;
  constexpr size_t kEntryBytes = sizeof(Loose) + sizeof(Exact) + 1;
  if (bytes.empty()) return ErasedPeople(KeyedDigest::NewKey());
  if (bytes.size() < kKeyBytes || (bytes.size() - kKeyBytes) % kEntryBytes != 0)
    return absl::DataLossError("the list of erased people is damaged");
  ErasedPeople list{std::string(bytes.substr(0, kKeyBytes))};
  bytes.remove_prefix(kKeyBytes);
  list.size_ = bytes.size() / kEntryBytes;
  list.entries_.reserve(list.size_);
  while (!bytes.empty()) {
    Entry& entry = list.entries_[TakeBytes<Loose>(bytes)].emplace_back();
    entry.exact = TakeBytes<Exact>(bytes);
    entry.found = TakeBytes<std::array<char, 1>>(bytes)[0] != 0;
  }
  return list;
}

std::string ErasedPeople::Encode() const {
  std::string bytes = size_ == 0 ? "" : key_;
  for (const auto& [loose, entries] : entries_) {
    for (const Entry& entry : entries) {
      bytes.append(loose.data(), loose.size()).append(entry.exact.data(), entry.exact.size());
      bytes.push_back(entry.found ? 1 : 0);
    }
  }
  return bytes;
}

ErasedPeople::Loose ErasedPeople::LooseDigest(std::string_view id) const {
  return Truncated<Loose>(digest_("~" + LooseId(id)));
}

ErasedPeople::Exact ErasedPeople::ExactDigest(std::string_view id) const {
  return Truncated<Exact>(digest_("=" + ExactId(id)));
}

const ErasedPeople::Entry* ErasedPeople::Find(std::string_view id) const {
  const auto namesakes = entries_.find(LooseDigest(id));
  if (namesakes == entries_.end()) return nullptr;
  const Exact exact = ExactDigest(id);
  for (const Entry& entry : namesakes->second) {
    if (entry.exact == Exact{} || entry.exact == exact) return &entry;
  }
  return nullptr;
}

void ErasedPeople::Add(std::string_view id, bool has_namesake) {
  if (Has(id)) return;
  auto& namesakes = entries_[LooseDigest(id)];
  namesakes.push_back({has_namesake || !namesakes.empty() ? ExactDigest(id) : Exact{}});
  ++size_;
}

void ErasedPeople::Remove(std::string_view id) {
  const Entry* entry = Find(id);
  if (entry == nullptr) return;
  entries_[LooseDigest(id)].erase(entry);
  --size_;
}

bool ErasedPeople::MarkFound(std::string_view id) {
  auto* entry = const_cast<Entry*>(Find(id));
  if (entry != nullptr) entry->found = true;
  return entry != nullptr;
}

bool ErasedPeople::WasFound(std::string_view id) const {
  const Entry* entry = Find(id);
  return entry != nullptr && entry->found;
}

// An id may itself hold quotation marks, so any two may enclose one.
bool QuotesErased(std::string_view note, const IsErased& is_erased) {
  for (size_t open = note.find('"'); open != note.npos; open = note.find('"', open + 1)) {
    for (size_t close = note.find('"', open + 2); close != note.npos;
         close = note.find('"', close + 1)) {
      if (is_erased(note.substr(open + 1, close - open - 1))) return true;
    }
  }
  return false;
}

bool ForgetErased(v1::ImportSummary& summary, const IsErased& is_erased) {
  int removed = RemoveTexts(*summary.mutable_notes(),
                            [&](const std::string& note) { return QuotesErased(note, is_erased); });
  const auto forget = [&](v1::ImportSummary::Unmatched& ids) {
    const int examples = RemoveTexts(*ids.mutable_examples(), std::cref(is_erased));
    ids.set_count(ids.count() - examples);
    removed += examples;
  };
  if (summary.has_only_in_nodes()) forget(*summary.mutable_only_in_nodes());
  if (summary.has_only_in_edges()) forget(*summary.mutable_only_in_edges());
  return removed > 0;
}

absl::StatusOr<std::optional<NewGraph>> WithoutPeople(const Graph& graph,
                                                      const v1::Graph& description,
                                                      const IsErased& is_erased,
                                                      std::span<const uint64_t> loose_marks) {
  std::vector<bool> kept(graph.num_nodes());
  for (NodeId node = 0; node < kept.size(); ++node) kept[node] = !is_erased(graph.ids()[node]);
  const auto erased = std::count(kept.begin(), kept.end(), false);
  std::set<uint64_t> found;  // In any spelling, but for that of a namesake who stays.
  ForEachMark(graph, [&](uint64_t mark) {
    if (std::ranges::binary_search(loose_marks, LooseMark(mark))) found.insert(mark);
  });
  for (NodeId node = 0; node < kept.size() && !(found.empty() && graph.parts().waiting.empty());
       ++node) {
    const uint64_t mark = OutsiderMark(graph.ids()[node]);
    if (kept[node]) {
      found.erase(mark);
    } else {
      found.insert(mark);
    }
  }
  if (erased == 0 && found.empty()) return std::nullopt;
  Graph rest = Subgraph(graph, kept);
  if (!found.empty()) {
    const std::vector<uint64_t> marks(found.begin(), found.end());
    Graph::Parts parts = rest.parts();
    parts.log = WithoutOutsiders(parts.log, marks);
    ForgetWaitingRows(marks, parts);
    rest = Graph(std::move(parts));
  }
  if (rest.num_arcs() == 0)
    return InvalidArgument(
        "without the erased people no edge would be left of the graph; delete the graph, and then "
        "erase them to keep them out of later uploads");
  NewGraph next = WithDescriptionOfPart(std::move(rest), description);
  v1::ImportSummary& summary = *next.description.mutable_import_summary();
  ForgetErased(summary, is_erased);
  summary.set_erased_people(summary.erased_people() + erased);
  return next;
}

}  // namespace fairseed
