// Flags that name a file of people's ids.
#ifndef FAIRSEED_CLI_ID_FILES_H_
#define FAIRSEED_CLI_ID_FILES_H_

#include <deque>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/flags.h"
#include "google/protobuf/repeated_ptr_field.h"

namespace fairseed {

absl::StatusOr<std::vector<std::string>> ReadIds(const std::string& path,
                                                 const std::string& encoding,
                                                 const std::stop_token& stop,
                                                 bool may_be_empty = false);

class IdFiles {
 public:
  using Field = std::function<google::protobuf::RepeatedPtrField<std::string>*()>;

  // `field` is called only if the flag is given. Returns where its path will be.
  const std::string& Declare(Flags& flags, const std::string& flag, Field field, bool may_be_empty,
                             const std::string& help);

  // Adds each file's ids to its field, and returns the files.
  absl::StatusOr<std::vector<std::string>> Read(const std::string& encoding,
                                                const std::stop_token& stop) const;

 private:
  struct File {
    Field field;
    bool may_be_empty;
    std::string path;
  };
  std::deque<File> files_;
};

}  // namespace fairseed

#endif  // FAIRSEED_CLI_ID_FILES_H_
