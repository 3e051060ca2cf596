// Runs the built programs as a user would.
#ifndef FAIRSEED_TESTS_SUPPORT_PROCESS_H_
#define FAIRSEED_TESTS_SUPPORT_PROCESS_H_

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "google/protobuf/json/json.h"
#include "tests/support/files.h"

namespace fairseed {

using Arguments = std::vector<std::string>;
Arguments operator+(Arguments first, const Arguments& second);

// --edges and --nodes of the example that the project ships.
Arguments TownFiles();

// The path of a program in $FAIRSEED_TOOLS, or else on the PATH; empty if there is none.
std::string Tool(const std::string& name);

// Whether `condition` came true, within a time that only a failure reaches.
bool Eventually(const std::function<bool()>& condition);

// A field of the log's first line for this event.
std::string LoggedField(const std::string& log, const std::string& event, const std::string& field);

struct Outcome {
  int status = -1;  // 128 + the signal, if one ended it.
  std::string out;
  std::string err;
};

// A child with a temporary folder of its own. If it still runs at the end, it is killed.
class Process {
 public:
  // A program without a path is one of build/bin; NAME=VALUE before it sets a variable.
  // With `terminal`, standard error is one.
  explicit Process(Arguments arguments, const std::string& input = "", bool terminal = false);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Waits until standard error holds `text`, and returns the rest of that line.
  std::string AwaitLog(const std::string& text);
  void Signal(int signal) const;
  Outcome Wait();
  std::string Log();
  pid_t pid() const { return pid_; }

  const ScratchDir& temporary() const { return temporary_; }

 private:
  bool ReadErrors();  // False if nothing more can come.

  ScratchDir streams_;
  ScratchDir temporary_;
  pid_t pid_ = 0;
  int errors_ = -1;
  std::string log_;
};

// A server on a free port of loopback, once it listens.
struct Service {
  Service(const Arguments& arguments, const ScratchDir& data)
      : process(arguments + Arguments{"--listen", "127.0.0.1:0", "--data-dir", data.path()}),
        address(Listening("address")) {}

  std::string Listening(const std::string& field) {
    process.AwaitLog("\"listening\"");
    return LoggedField(process.Log(), "listening", field);
  }

  Process process;
  std::string address;
};

inline Outcome RunProgram(const Arguments& arguments, const std::string& input = "") {
  return Process(arguments, input).Wait();
}

// What a program printed, which must have succeeded.
inline std::string Succeed(const Arguments& arguments, const std::string& input = "") {
  const Outcome outcome = RunProgram(arguments, input);
  CHECK_EQ(outcome.status, 0) << outcome.out << outcome.err;
  return outcome.out;
}

// The reply that a program printed, which must have succeeded.
template <typename Message>
Message ReplyOf(const Outcome& outcome) {
  CHECK_EQ(outcome.status, 0) << outcome.err;
  Message message;
  CHECK_OK(google::protobuf::json::JsonStringToMessage(outcome.out, &message)) << outcome.out;
  return message;
}

}  // namespace fairseed

#endif  // FAIRSEED_TESTS_SUPPORT_PROCESS_H_
