#include "cli/id_files.h"

#include <algorithm>
#include <utility>

#include "google/protobuf/util/time_util.h"
#include "lib/base/errors.h"
#include "lib/base/status_macros.h"
#include "lib/campaign/convert.h"
#include "lib/io/seed_table.h"
#include "lib/io/times.h"
#include "lib/storage/location.h"

namespace fairseed {
namespace {

ImportOptions ListOptions(const v1::ImportOptions& import) {
  ImportOptions options;
  options.encoding = import.encoding();
  if (!import.blank_values().empty())
    options.blank_values.assign(import.blank_values().begin(), import.blank_values().end());
  if (import.date_order() != v1::DATE_ORDER_UNSPECIFIED)
    options.log.date_order = import.date_order() == v1::DATE_ORDER_DAY_FIRST
                                 ? DateOrder::kDayFirst
                                 : DateOrder::kMonthFirst;
  options.log.keep.all = import.keep_events().all();
  for (const auto& match : import.keep_events().matching())
    options.log.keep.matching.push_back({match.column(), ToVector(match.values())});
  return options;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadIds(const std::string& path,
                                                 const std::string& encoding,
                                                 const std::stop_token& stop, bool may_be_empty) {
  FS_ASSIGN_OR_RETURN(std::string bytes, ReadWhole(path, stop));
  return ReadSeedIds({path, std::move(bytes)}, encoding, may_be_empty);
}

absl::StatusOr<google::protobuf::RepeatedPtrField<v1::Adoption>> ReadAdopters(
    const std::string& path, const v1::ImportOptions& import, const std::stop_token& stop,
    bool may_be_empty) {
  FS_ASSIGN_OR_RETURN(std::string bytes, ReadWhole(path, stop));
  FS_ASSIGN_OR_RETURN(auto rows,
                      ReadAdoptions({path, std::move(bytes)}, ListOptions(import), may_be_empty));
  google::protobuf::RepeatedPtrField<v1::Adoption> adoptions;
  for (AdoptionRow& row : rows) {
    v1::Adoption& added = *adoptions.Add();
    added.set_id(std::move(row.id));
    added.set_referrer(std::move(row.referrer));
    if (row.time)
      *added.mutable_time() = google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(*row.time);
  }
  return adoptions;
}

absl::StatusOr<google::protobuf::Timestamp> ReadTime(const std::string& flag,
                                                     const std::string& text,
                                                     const v1::ImportOptions& import) {
  TimeColumn column(ListOptions(import).log.date_order);
  std::vector<std::string> notes;
  const absl::Status added = column.Add(text);
  const absl::StatusOr<std::vector<int64_t>> times = added.ok() ? column.Finish(notes) : added;
  if (!times.ok()) return InvalidArgument(flag, ": ", times.status().message());
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(times->front());
}

void IdFiles::DeclareReached(Flags& flags, std::function<v1::AudienceOptions*()> audience) {
  audience_ = std::move(audience);
  flags.Text("--reached", "FILE", reached_,
             "A second wave: these ids have heard already; with times and a log, the recent ones "
             "still pass it on");
}

const std::string& IdFiles::Declare(Flags& flags, const std::string& flag, Field field,
                                    bool may_be_empty, const std::string& help) {
  std::string& path = files_.emplace_back(File{std::move(field), may_be_empty}).path;
  flags.Text(flag, "FILE", path, help);
  return path;
}

absl::StatusOr<std::vector<std::string>> IdFiles::Read(const v1::ImportOptions& import,
                                                       const std::stop_token& stop) const {
  std::vector<std::string> paths;
  for (const File& file : files_) {
    if (file.path.empty()) continue;
    FS_ASSIGN_OR_RETURN(const auto ids, ReadIds(paths.emplace_back(file.path), import.encoding(),
                                                stop, file.may_be_empty));
    file.field()->Add(ids.begin(), ids.end());
  }
  if (reached_.empty()) return paths;
  FS_ASSIGN_OR_RETURN(
      auto rows, ReadAdopters(paths.emplace_back(reached_), import, stop, /*may_be_empty=*/true));
  if (std::ranges::any_of(rows, &v1::Adoption::has_time)) {
    *audience_()->mutable_adoptions() = std::move(rows);
  } else {
    for (const v1::Adoption& row : rows) audience_()->add_reached(row.id());
  }
  return paths;
}

}  // namespace fairseed
