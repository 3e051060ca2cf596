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
#include "fairseed/v1/reach.pb.h"
#include "google/protobuf/repeated_ptr_field.h"

namespace fairseed {

absl::StatusOr<std::vector<std::string>> ReadIds(const std::string& path,
                                                 const std::string& encoding,
                                                 const std::stop_token& stop,
                                                 bool may_be_empty = false);

// A table with ids, and perhaps times and referrers.
absl::StatusOr<google::protobuf::RepeatedPtrField<v1::Adoption>> ReadAdopters(
    const std::string& path, const v1::ImportOptions& import, const std::stop_token& stop,
    bool may_be_empty);

// In any spelling that such a table may have.
absl::StatusOr<google::protobuf::Timestamp> ReadTime(const std::string& flag,
                                                     const std::string& text,
                                                     const v1::ImportOptions& import);

class IdFiles {
 public:
  using Field = std::function<google::protobuf::RepeatedPtrField<std::string>*()>;

  // `field` is called only if the flag is given. Returns where its path will be.
  const std::string& Declare(Flags& flags, const std::string& flag, Field field, bool may_be_empty,
                             const std::string& help);

  // --reached, whose rows keep their times and referrers. `audience` is called only if it is given.
  void DeclareReached(Flags& flags, std::function<v1::AudienceOptions*()> audience);

  // Adds each file's ids to its field, and returns the files.
  absl::StatusOr<std::vector<std::string>> Read(const v1::ImportOptions& import,
                                                const std::stop_token& stop) const;

  bool has_reached() const { return !reached_.empty(); }

 private:
  struct File {
    Field field;
    bool may_be_empty;
    std::string path;
  };
  std::deque<File> files_;
  std::function<v1::AudienceOptions*()> audience_;
  std::string reached_;
};

}  // namespace fairseed

#endif  // FAIRSEED_CLI_ID_FILES_H_
