#include "lib/io/file_reader.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/io/csv_table.h"
#include "lib/io/gzip.h"
#include "lib/io/networkx_table.h"
#include "lib/io/parquet_table.h"
#include "lib/io/unicode.h"

namespace fairseed {
namespace {

bool StartsWithAny(std::string_view bytes, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return bytes.starts_with(mark); });
}

absl::Status RefuseContainers(std::string_view bytes, std::string_view name) {
  const bool zip = bytes.starts_with("PK\x03\x04");
  const auto holds = [&](std::string_view entry) { return absl::StrContains(bytes, entry); };
  if (bytes.starts_with("\xd0\xcf\x11\xe0") ||
      (zip && (holds("xl/workbook") || holds("opendocument.spreadsheet")))) {
    return absl::InvalidArgumentError(
        absl::StrCat(name,
                     " is a workbook; open it, and save each sheet that you need with File > Save "
                     "As > CSV UTF-8, with the ids formatted as text"));
  }
  const bool bzip2 = bytes.starts_with("BZh") && bytes.substr(0, 10).ends_with("1AY&SY");
  const bool tar = bytes.size() >= 512 && bytes.substr(257, 5) == "ustar" && bytes[99] == '\0';
  if (zip || bzip2 || tar ||
      StartsWithAny(bytes, {"\x1f\x8b", "\x28\xb5\x2f\xfd", "\3757zXZ", "7z\xbc\xaf"})) {
    return absl::InvalidArgumentError(absl::StrCat(
        name, " is an archive; unpack it first, as only a single file in gzip is read packed"));
  }
  return absl::OkStatus();
}

}  // namespace

size_t FileReader::LimitFor(size_t packed) const {
  return std::min(left_, std::max(kAlwaysUnpackedBytes, packed * kMaxUnpackRatio));
}

absl::StatusOr<Content> FileReader::Unpack(InputFile file) {
  Content content{.kind = Content::Kind::kText, .name = Printable(file.name)};
  std::string bytes = std::move(file.bytes);
  if (bytes.starts_with("\x1f\x8b")) {
    FS_ASSIGN_OR_RETURN(bytes, Gunzip(bytes, LimitFor(bytes.size()), content.name, on_unpacked_));
  }
  FS_RETURN_IF_ERROR(RefuseContainers(bytes, content.name));
  // In Parquet, a Thrift field follows the mark; in text, "PAR1" may begin an id.
  if (bytes.starts_with("PAR1\x15") || (bytes.starts_with("PAR1") && bytes.size() >= 12 &&
                                        bytes.ends_with(std::string_view("\0PAR1", 5)))) {
    content.kind = Content::Kind::kParquet;
    content.bytes = std::move(bytes);
    return content;
  }
  if (bytes.size() > left_) return UnpacksTooFar(content.name, left_);
  left_ -= bytes.size();
  FS_ASSIGN_OR_RETURN(content.bytes, DecodeText(bytes, encoding_, content.name));
  const std::string_view text = Trim(content.bytes);
  if (text.empty()) content.kind = Content::Kind::kEmpty;
  if (StartsWithAny(text, {"<?xml", "<!--", "<!DOCTYPE", "<graphml", "<gexf"})) {
    content.kind = Content::Kind::kXml;
  }
  return content;
}

absl::StatusOr<Table> FileReader::OpenTable(Content content, const HeaderHints& hints) {
  if (content.kind == Content::Kind::kXml) {
    return absl::InvalidArgumentError(
        absl::StrCat(content.name,
                     " is XML, not a table; GraphML is read only as the one file of "
                     "--edges"));
  }
  if (content.kind == Content::Kind::kParquet) {
    const size_t limit = LimitFor(content.bytes.size());
    size_t unpacked = 0;
    absl::StatusOr<Table> table =
        OpenParquet(std::move(content.name), std::move(content.bytes), limit, unpacked);
    left_ -= unpacked;
    if (on_unpacked_) FS_RETURN_IF_ERROR(on_unpacked_(unpacked));
    return table;
  }
  BlankOutLines(content.bytes, hints.skip_lines);
  if (hints.id_columns == 2 && IsNetworkxList(content.bytes)) {
    return OpenNetworkx(std::move(content.name), std::move(content.bytes));
  }
  return OpenCsv(std::move(content.name), std::move(content.bytes), hints);
}

}  // namespace fairseed
