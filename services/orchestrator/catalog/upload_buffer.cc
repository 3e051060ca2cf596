#include "services/orchestrator/catalog/upload_buffer.h"

#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/io/limits.h"
#include "services/common/resources.h"

namespace fairseed {

absl::Status UploadBuffer::Add(size_t table, std::string_view name, std::string_view data) {
  std::vector<InputFile>& files = tables_[table];
  if (files.empty() || (!name.empty() && name != files.back().name))
    files.push_back({std::string(!name.empty() ? name : names_[table])});
  bytes_ += data.size();
  if (bytes_ > kMaxImportBytes || files.size() > kMaxImportFiles) {
    return InvalidArgument("a graph's files may take ", kMaxImportBytes >> 30, " GiB, and number ",
                           kMaxImportFiles);
  }
  FS_RETURN_IF_ERROR(Reserve(data.size()));
  files.back().bytes += data;
  return absl::OkStatus();
}

absl::Status UploadBuffer::Reserve(size_t bytes) {
  constexpr size_t kPeakBytesPerByte = 4;   // An import's peak memory, over its input.
  constexpr size_t kTicketBytes = 1 << 20;  // Memory is reserved in steps of this.
  needed_ += kPeakBytesPerByte * bytes;
  FS_RETURN_IF_ERROR(CheckFits(needed_, memory_.capacity()));
  while (tickets_.size() < needed_ / kTicketBytes) {
    if (!tickets_.emplace_back(memory_.Take(kTicketBytes)))
      return kOverloaded("the server's memory is in use; try again later");
  }
  return absl::OkStatus();
}

}  // namespace fairseed
