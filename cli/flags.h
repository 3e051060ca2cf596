// Declares a command's flags. Only flags.cc includes CLI11, which is slow to compile.
#ifndef FAIRSEED_CLI_FLAGS_H_
#define FAIRSEED_CLI_FLAGS_H_

#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "google/protobuf/message.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace fairseed {

// Whatever a flag is bound to must outlive the parse.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  // The flags that follow stand under this heading in the help.
  void Heading(const std::string& title);

  void Switch(const std::string& flag, bool& variable, const std::string& help);
  void Switch(const std::string& flag, const std::function<void()>& act, const std::string& help);
  void Text(const std::string& flag, const std::string& kind, std::string& variable,
            const std::string& help);
  // For int, int64_t, uint64_t, double and std::vector<double>.
  template <typename Value>
  void Number(const std::string& flag, Value& variable, const std::string& help);

  // Sets the field at `path`, such as "diffusion.probability", if the flag is given. A repeated
  // field takes a list with commas, a bool yes or no, and an enum its values' short names.
  void Field(const std::string& flag, google::protobuf::Message& message, const std::string& path,
             const std::string& help);

  enum class Values {
    kOne,
    kList,      // With commas, or with the flag repeated.
    kRepeated,  // Only with the flag repeated, as a value may hold a comma.
  };
  // `take` gets each value, and returns false if it is not of this `kind`.
  void Custom(const std::string& flag, const std::string& kind, Values values,
              const std::function<bool(const std::string&)>& take, const std::string& help);

  void Require(const std::string& flag);
  void Exclude(const std::string& flag, const std::string& other);

 private:
  CLI::App& app_;
};

// Splits "NAME=VALUE" at its first `=`; false if there is none.
bool SplitPair(const std::string& text, std::string& name, std::string& value);

class Command {
 public:
  virtual ~Command() = default;
  virtual void Declare(Flags& flags) = 0;
  virtual absl::Status Run(const std::stop_token& stop) = 0;
};

struct NamedCommand {
  std::string name;
  std::string description;
  std::string example;
  std::unique_ptr<Command> command;  // Null for one that is only listed in the help.
  std::string common_flags;          // As for DeclareHelp.
};

// The command that the arguments choose, with its flags read; null if they only asked for help, the
// version or completions, which has then been printed.
absl::StatusOr<Command*> ParseArguments(int argc, const char* const* argv,
                                        std::span<const NamedCommand> commands);

}  // namespace fairseed

#endif  // FAIRSEED_CLI_FLAGS_H_
