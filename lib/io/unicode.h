// Text, through ICU.
#ifndef FAIRSEED_LIB_IO_UNICODE_H_
#define FAIRSEED_LIB_IO_UNICODE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace fairseed {

// `bytes` as UTF-8, without a byte-order mark. They are in the encoding that such a mark names,
// or else in `encoding`, where empty means UTF-8. `name` is the file's, for messages.
absl::StatusOr<std::string> DecodeText(std::string_view bytes, const std::string& encoding,
                                       std::string_view name);

// A form of UTF-8 `text` in which letter case and the way accents are stored make no difference.
std::string FoldCase(std::string_view text);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_UNICODE_H_
