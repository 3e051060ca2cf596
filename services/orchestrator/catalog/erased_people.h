// The people who have been erased from one name, kept without their ids, and their removal from a
// graph.
//
// An entry is an HMAC-SHA-256, under the list's own random key, of the id's LooseId. So it also
// finds the person in an export that has changed their letter case, leading zeros or decimals.
// Where a graph has shown that such spellings are different people, an entry also has a digest of
// the exact one, and finds no other. Stored lists depend on LooseId and on ExactId never changing.
//
// Stored, a list is its 32-byte key, and then for each entry 16 bytes of the first digest, 8 of the
// second or zeros, and one that says whether the person was ever found.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_ERASED_PEOPLE_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_ERASED_PEOPLE_H_

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "lib/storage/keyed_digest.h"
#include "services/orchestrator/catalog/graph_import.h"

namespace fairseed {

// The id as an import stores it.
std::string ExactId(std::string_view id);

// Not thread-safe.
class ErasedPeople {
 public:
  // No bytes are an empty list, and the other way round.
  static absl::StatusOr<ErasedPeople> Decode(std::string_view bytes);
  std::string Encode() const;

  size_t size() const { return size_; }
  bool Has(std::string_view id) const { return Find(id) != nullptr; }
  // `has_namesake` if someone else's id has the same LooseId.
  void Add(std::string_view id, bool has_namesake);
  void Remove(std::string_view id);
  // Returns Has(id).
  bool MarkFound(std::string_view id);
  // Whether a graph or a job has held them, so that a repeated erasure can answer as the first.
  bool WasFound(std::string_view id) const;

 private:
  using Loose = std::array<char, 16>;
  using Exact = std::array<char, 8>;
  struct Entry {
    Exact exact{};  // All zeros for any spelling.
    bool found = false;
  };

  explicit ErasedPeople(std::string key) : key_(std::move(key)), digest_(key_) {}

  Loose LooseDigest(std::string_view id) const;
  Exact ExactDigest(std::string_view id) const;
  const Entry* Find(std::string_view id) const;

  std::string key_;
  KeyedDigest digest_;
  absl::flat_hash_map<Loose, absl::InlinedVector<Entry, 1>> entries_;
  size_t size_ = 0;
};

// Whether an import's note quotes such an id.
bool QuotesErased(std::string_view note, const IsErased& is_erased);
// Takes out the examples and notes that name them, and says whether there were any.
bool ForgetErased(v1::ImportSummary& summary, const IsErased& is_erased);

// The graph and its description without those people, who are counted in it; nothing if the graph
// holds none. `loose_marks` ascend, and are theirs as outsiders of the log. INVALID_ARGUMENT if no
// edge is left.
absl::StatusOr<std::optional<NewGraph>> WithoutPeople(const Graph& graph,
                                                      const v1::Graph& description,
                                                      const IsErased& is_erased,
                                                      std::span<const uint64_t> loose_marks = {});

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_ERASED_PEOPLE_H_
