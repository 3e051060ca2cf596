// Users' text inside messages and on terminals.
#ifndef FAIRSEED_LIB_BASE_TEXT_H_
#define FAIRSEED_LIB_BASE_TEXT_H_

#include <span>
#include <string>
#include <string_view>

namespace fairseed {

// UTF-8 `text` with its control characters spelled out, so that it cannot steer a terminal.
std::string Printable(std::string_view text);

// Printable(text) in double quotes, shortened if long: gRPC drops a status above 8 KiB.
std::string Quoted(std::string_view text);

// The first few items, quoted: "a", "b" and 3 more.
std::string QuotedList(std::span<const std::string> items);

// Without ASCII white space or no-break spaces at its ends.
std::string_view Trim(std::string_view text);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_TEXT_H_
