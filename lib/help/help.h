// The help of every program, and the completion of its words in a shell.
#ifndef FAIRSEED_LIB_HELP_HELP_H_
#define FAIRSEED_LIB_HELP_HELP_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace fairseed {

// --help then lists the `common` flags, which are separated by spaces, or all if there are none.
// --help-all lists every flag. Both end in the footer.
void DeclareHelp(CLI::App& app, std::string_view common, const std::string& footer);

// A shell's script calls `PROGRAM [COMMAND] --complete WORD_BEFORE WORD`. If the arguments are
// those, this prints what the word may become, and returns true.
bool PrintCompletions(const CLI::App& app, int argc, const char* const* argv);

// For bash, zsh or fish.
absl::StatusOr<std::string_view> CompletionScript(std::string_view shell);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_HELP_HELP_H_
