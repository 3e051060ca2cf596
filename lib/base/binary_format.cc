#include "lib/base/binary_format.h"

#include <utility>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"

namespace fairseed {
namespace {

uint32_t Checksum(std::string_view bytes) {
  return static_cast<uint32_t>(absl::ComputeCrc32c(bytes));
}

absl::Status Damaged(std::string_view name, std::string_view why) {
  return absl::DataLossError(absl::StrCat("the stored ", name, " is damaged: ", why));
}

}  // namespace

BinaryWriter::BinaryWriter(const BinaryFormat& format, size_t expected_bytes) {
  bytes_.reserve(expected_bytes);
  bytes_ += format.magic;
  Write(format.version);
}

std::string BinaryWriter::Finish() && {
  Write(Checksum(bytes_));
  return std::move(bytes_);
}

absl::StatusOr<BinaryReader> BinaryReader::Open(const BinaryFormat& format,
                                                std::string_view bytes) {
  if (!bytes.starts_with(format.magic) || bytes.size() < format.magic.size() + 8) {
    return Damaged(format.name, "its header is missing");
  }
  const std::string_view checked = bytes.substr(0, bytes.size() - sizeof(uint32_t));
  if (BinaryReader(format.name, bytes.substr(checked.size())).Read<uint32_t>() !=
      Checksum(checked)) {
    return Damaged(format.name, "its checksum does not match");
  }
  BinaryReader reader(format.name, checked.substr(format.magic.size()));
  reader.version_ = reader.Read<uint32_t>();
  if (reader.version_ > format.version) {
    return absl::FailedPreconditionError(
        absl::StrCat("the stored ", format.name, " has format version ", reader.version_,
                     ", and this program reads up to ", format.version, "; upgrade fairseed"));
  }
  return reader;
}

absl::Status BinaryReader::Finish(bool consistent) const {
  if (ok_ && rest_.empty() && consistent) return absl::OkStatus();
  return Damaged(name_, "its fields do not fit together");
}

}  // namespace fairseed
