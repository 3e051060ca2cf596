// A server's log: one JSON object a line, on standard error. Thread-safe.
//
// No field may hold a person's id or an attribute's value, and so none holds an error's message.
#ifndef FAIRSEED_LIB_RPC_LOG_H_
#define FAIRSEED_LIB_RPC_LOG_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace fairseed {

using LogField = std::pair<std::string_view, std::variant<std::string_view, double>>;

// Nothing is logged before this. The libraries' own warnings become events too.
void StartLogging(std::string service);
// For a program whose standard error is for people.
void SilenceLibraries();

// Fields with empty text are left out.
void Log(std::string_view event, std::initializer_list<LogField> fields = {});

}  // namespace fairseed

#endif  // FAIRSEED_LIB_RPC_LOG_H_
