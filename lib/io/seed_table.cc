#include "lib/io/seed_table.h"

#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/io/csv_table.h"
#include "lib/io/export.h"

namespace fairseed {

absl::StatusOr<std::vector<std::string>> ReadSeedIds(InputFile file, const std::string& encoding) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"id", "seed", "seeds", "seedid", "nodeid", "node", "userid", "personid"});
  const HeaderHints hints{
      .is_header = [](auto names) { return FindColumn(names, kNames).has_value(); },
      .when_unsure = false};
  FS_ASSIGN_OR_RETURN(const Table table, OpenCsv(std::move(file), encoding, hints));
  const size_t column = FindColumn(table.columns, kNames).value_or(0);
  std::vector<std::string> ids;
  FS_RETURN_IF_ERROR(table.read([&](const Rows& rows) {
    for (const std::string_view id : rows.columns[column]) ids.emplace_back(UnguardField(id));
    return CheckIds(table, rows, column);
  }));
  if (ids.empty()) return absl::InvalidArgumentError(absl::StrCat(table.name, " lists no people"));
  return ids;
}

}  // namespace fairseed
