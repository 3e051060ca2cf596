// `completion`.

#include <iostream>

#include "cli/commands.h"
#include "lib/base/status_macros.h"
#include "lib/help/help.h"

namespace fairseed {
namespace {

class Completion final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("shell", "bash|zsh|fish", shell_, "Yours");
    flags.Require("shell");
  }

  absl::Status Run(const std::stop_token&) override {
    FS_ASSIGN_OR_RETURN(const std::string_view script, CompletionScript(shell_));
    std::cout << script;
    return absl::OkStatus();
  }

 private:
  std::string shell_;
};

}  // namespace

std::unique_ptr<Command> CompletionCommand() { return std::make_unique<Completion>(); }

}  // namespace fairseed
