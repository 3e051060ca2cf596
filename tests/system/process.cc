#include "tests/system/process.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

namespace fairseed {

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Arguments TownFiles() {
  return {"--edges", FAIRSEED_ROOT "examples/town/edges.csv", "--nodes",
          FAIRSEED_ROOT "examples/town/nodes.csv"};
}

Process::Process(Arguments arguments, const std::string& input, bool terminal) {
  if (arguments[0].find('/') == std::string::npos) arguments[0].insert(0, FAIRSEED_BIN);
  arguments = Arguments{"env", "TMPDIR=" + temporary_.path()} + arguments;
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  const std::string in = streams_.Write("in", input);
  const std::string out = streams_.Write("out", "");
  std::array<int, 2> ends{};
  CHECK_EQ(terminal ? openpty(ends.data(), &ends[1], nullptr, nullptr, nullptr) : pipe(ends.data()),
           0);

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
  std::array<char, 4096> buffer;
  const ssize_t size = read(errors_, buffer.data(), buffer.size());
  if (size > 0) log_.append(buffer.data(), size);
  return size > 0;
}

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
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          Contents(streams_ / "out"), log_};
}

}  // namespace fairseed
