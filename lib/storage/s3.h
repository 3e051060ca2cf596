// The S3 side of location.h, on Arrow's filesystem.
#ifndef FAIRSEED_LIB_STORAGE_S3_H_
#define FAIRSEED_LIB_STORAGE_S3_H_

#include "lib/storage/location.h"

namespace fairseed {

namespace s3 {

absl::StatusOr<Entry> Inspect(const std::string& location);
absl::StatusOr<std::vector<Entry>> List(const std::string& location);
absl::Status Read(const std::string& location, const std::function<bool(std::string_view)>& consume,
                  const std::stop_token& stop);
absl::Status Write(const std::string& location, std::string_view content);
absl::Status RemoveFile(const std::string& location);
absl::Status RemoveFolder(const std::string& location);

}  // namespace s3

}  // namespace fairseed

#endif  // FAIRSEED_LIB_STORAGE_S3_H_
