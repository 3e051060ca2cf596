// The files of one import as they arrive, within the limits on their size and the server's memory.
#ifndef FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_UPLOAD_BUFFER_H_
#define FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_UPLOAD_BUFFER_H_

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "lib/io/table.h"
#include "services/common/gate.h"

namespace fairseed {

class UploadBuffer {
 public:
  // `tables` are the names of the kinds of file. Both arguments must outlive it.
  UploadBuffer(Gate& memory, std::span<const std::string_view> tables)
      : memory_(memory), names_(tables), tables_(tables.size()) {}

  // `table` is a place in the tables. A new `name` begins another part of it.
  absl::Status Add(size_t table, std::string_view name, std::string_view data);

  // Sets aside the memory that importing so many more bytes takes, until the buffer ends.
  absl::Status Reserve(size_t bytes);

  std::vector<InputFile> Take(size_t table) { return std::move(tables_[table]); }

 private:
  Gate& memory_;
  std::span<const std::string_view> names_;
  std::vector<std::vector<InputFile>> tables_;
  size_t bytes_ = 0;
  size_t needed_ = 0;
  std::vector<Gate::Ticket> tickets_;
};

}  // namespace fairseed

#endif  // FAIRSEED_SERVICES_ORCHESTRATOR_CATALOG_UPLOAD_BUFFER_H_
