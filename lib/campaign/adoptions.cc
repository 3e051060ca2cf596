#include "lib/campaign/adoptions.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "google/protobuf/util/time_util.h"
#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/campaign/people_lists.h"
#include "lib/campaign/timeline.h"
#include "lib/graph/names.h"

namespace fairseed {

absl::StatusOr<std::vector<Adopter>> AdoptersOf(const Graph& graph, const AdoptionList& rows,
                                                std::span<const NodeId> seeds,
                                                std::string_view list) {
  using google::protobuf::util::TimeUtil;
  if (rows.size() > kMaxAdoptions)
    return InvalidArgument("the list of ", list, " has ", rows.size(), " rows; the limit is ",
                           kMaxAdoptions);
  std::vector<std::string> ids;  // Each row's person, and then their referrer.
  std::vector<int64_t> times;
  for (const v1::Adoption& row : rows) {
    if (row.id().empty() || !TimeUtil::IsTimestampValid(row.time()))
      return InvalidArgument("the list of ", list,
                             " has a row without an id, or with a time that is none");
    ids.insert(ids.end(), {row.id(), row.referrer().empty() ? row.id() : row.referrer()});
    times.push_back(row.has_time() ? TimeUtil::TimestampToMicroseconds(row.time())
                                   : Adopter::kNoTime);
  }
  FS_RETURN_IF_ERROR(FindListed(graph, ids, list).status());
  const std::vector<std::optional<NodeId>> found = FindIds(graph.ids(), ids);
  const auto is_seed = [&](size_t i) {
    return found[i] && std::ranges::binary_search(seeds, *found[i]);
  };
  // A log of messages sent is often exact where one of orders has dates. The seeds then get dates
  // too, or they would come after those whom they brought in that day.
  std::array<bool, 2> others_at_midnight{};  // Whether any is not, and whether any is.
  for (size_t row = 0; row < times.size(); ++row) {
    if (rows[row].has_time() && !is_seed(2 * row))
      others_at_midnight[times[row] % kOneDay == 0] = true;
  }
  for (size_t row = 0; others_at_midnight == std::array{false, true} && row < times.size(); ++row) {
    if (rows[row].has_time()) times[row] -= times[row] % kOneDay;
  }
  std::vector<size_t> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](size_t row) { return std::tie(times[row], ids[2 * row], ids[2 * row + 1]); });

  const auto name = [&](size_t i) { return found[i] ? graph.ids()[*found[i]] : Trim(ids[i]); };
  std::vector<Adopter> adopters;
  absl::flat_hash_map<std::string_view, uint32_t> places;
  std::erase_if(order, [&](size_t row) {
    if (!places.emplace(name(2 * row), adopters.size()).second) return true;
    adopters.push_back(
        {found[2 * row].value_or(Adopter::kNone), times[row], Adopter::kNone, is_seed(2 * row)});
    return false;
  });
  const auto add_seed = [&](NodeId seed) {
    if (places.emplace(graph.ids()[seed], adopters.size()).second)
      adopters.push_back({seed, Adopter::kNoTime, Adopter::kNone, true});
  };
  if (std::ranges::none_of(adopters, &Adopter::is_seed)) std::ranges::for_each(seeds, add_seed);
  for (size_t place = 0; place < order.size(); ++place) {
    const size_t referrer = 2 * order[place] + 1;
    if (is_seed(referrer)) add_seed(*found[referrer]);
    const auto theirs = places.find(name(referrer));
    if (theirs != places.end() && theirs->second != place &&
        (!adopters[theirs->second].has_time() ||
         adopters[theirs->second].time <= adopters[place].time))
      adopters[place].referrer = theirs->second;
  }
  return adopters;
}

}  // namespace fairseed
