#include "tests/support/process.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "google/protobuf/struct.pb.h"
#include "gtest/gtest.h"

namespace fairseed {

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Arguments TownFiles() {
  return {"--edges", FAIRSEED_ROOT "examples/town/edges.csv", "--nodes",
          FAIRSEED_ROOT "examples/town/nodes.csv"};
}

std::string Tool(const std::string& name) {
  for (const char* variable : {"FAIRSEED_TOOLS", "PATH"}) {
    for (const std::string_view folder : absl::StrSplit(
             absl::NullSafeStringView(secure_getenv(variable)), ':', absl::SkipEmpty())) {
      if (std::string path = absl::StrCat(folder, "/", name); access(path.c_str(), X_OK) == 0)
        return path;
    }
  }
  return "";
}

bool Eventually(const std::function<bool()>& condition) {
  for (const absl::Time end = absl::Now() + absl::Seconds(90); absl::Now() < end;
       absl::SleepFor(absl::Milliseconds(25))) {
    if (condition()) return true;
  }
  return false;
}

std::string LoggedField(const std::string& log, const std::string& event,
                        const std::string& field) {
  for (const std::string_view line : absl::StrSplit(log, '\n')) {
    google::protobuf::Struct entry;
    if (!google::protobuf::json::JsonStringToMessage(line, &entry).ok()) continue;
    auto& fields = *entry.mutable_fields();
    if (fields["event"].string_value() == event) return fields[field].string_value();
  }
  return "";
}

Process::Process(Arguments arguments, const std::string& input, bool terminal) {
  std::string& program =
      *std::ranges::find_if(arguments, [](auto& word) { return !absl::StrContains(word, '='); });
  if (!absl::StrContains(program, '/')) program.insert(0, FAIRSEED_BIN);
  arguments = Arguments{"env", "TMPDIR=" + temporary_.path()} + arguments;
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  const std::string in = streams_.Write("in", input);
  const std::string out = streams_.Write("out", "");
  std::array<int, 2> ends{};
  if (terminal) {
    CHECK_EQ(openpty(ends.data(), &ends[1], nullptr, nullptr, nullptr), 0);
  } else {  // A file, so that a server never waits for its log to be read.
    const std::string errors = streams_.Write("errors", "");
    ends = {open(errors.c_str(), O_RDONLY | O_CLOEXEC),
            open(errors.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)};
  }

  pid_ = fork();
  CHECK_GE(pid_, 0);
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // A test that crashes leaves no server behind.
    dup2(open(in.c_str(), O_RDONLY), STDIN_FILENO);
    dup2(open(out.c_str(), O_WRONLY), STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    execvp(argv[0], argv.data());
    _exit(127);
  }
  close(ends[1]);
  errors_ = ends[0];
}

Process::~Process() {
  if (pid_ != 0) {
    Signal(SIGKILL);
    Wait();
  }
  close(errors_);
}

bool Process::ReadErrors() {
  siginfo_t ended{};
  const bool runs = pid_ != 0 && waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
                    ended.si_pid == 0;
  std::array<char, 65536> buffer;
  const ssize_t size = read(errors_, buffer.data(), buffer.size());
  if (size > 0) log_.append(buffer.data(), size);
  if (size <= 0 && runs) absl::SleepFor(absl::Milliseconds(5));
  return size > 0 || runs;
}

std::string Process::Log() { return isatty(errors_) ? log_ : Contents(streams_ / "errors"); }

std::string Process::AwaitLog(const std::string& text) {
  while (true) {
    if (size_t start = log_.find(text); start != std::string::npos) {
      start += text.size();
      const size_t end = log_.find_first_of("\n\x1b", start);
      if (end != std::string::npos) return log_.substr(start, end - start);
    }
    CHECK(ReadErrors()) << "no \"" << text << "\" in: " << log_;
  }
}

void Process::Signal(int signal) const {
  CHECK_GT(pid_, 0);
  kill(pid_, signal);
}

Outcome Process::Wait() {
  while (ReadErrors()) {
  }
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  for (const char* report : {"Sanitizer", "runtime error: "}) {
    if (absl::StrContains(log_, report)) ADD_FAILURE() << log_;
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          Contents(streams_ / "out"), log_};
}

}  // namespace fairseed
