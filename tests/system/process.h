// Runs the built programs as a user would.
#ifndef FAIRSEED_TESTS_SYSTEM_PROCESS_H_
#define FAIRSEED_TESTS_SYSTEM_PROCESS_H_

#include <sys/types.h>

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

struct Outcome {
  int status = -1;  // 128 + the signal, if one ended it.
  std::string out;
  std::string err;
};

// A child with a temporary folder of its own. If it still runs at the end, it is killed.
class Process {
 public:
  // A program without a path is one of build/bin. With `terminal`, standard error is one.
  explicit Process(Arguments arguments, const std::string& input = "", bool terminal = false);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Waits until standard error holds `text`, and returns the rest of that line.
  std::string AwaitLog(const std::string& text);
  void Signal(int signal) const;
  Outcome Wait();

  const ScratchDir& temporary() const { return temporary_; }

 private:
  bool ReadErrors();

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
        address(process.AwaitLog("listening on ")) {}

  Process process;
  std::string address;
};

inline Outcome RunProgram(const Arguments& arguments, const std::string& input = "") {
  return Process(arguments, input).Wait();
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

#endif  // FAIRSEED_TESTS_SYSTEM_PROCESS_H_
