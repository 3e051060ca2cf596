#include "lib/rpc/signals.h"

#include <semaphore.h>

#include <csignal>
#include <thread>

#include "lib/base/periodic.h"

namespace fairseed {
namespace {

sem_t signalled;  // A handler may post to a semaphore, and do little else.

std::stop_token Install() {
  sem_init(&signalled, 0, 0);
  struct sigaction action{};
  action.sa_handler = [](int) { sem_post(&signalled); };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // Mind nohup.
  std::signal(SIGPIPE, SIG_IGN);

  std::stop_source stop;
  std::thread([stop]() mutable {
    while (sem_wait(&signalled) != 0) {
    }
    stop.request_stop();
    std::this_thread::sleep_for(std::chrono::seconds(3));  // An impatient repeat skips no clean-up.
    std::signal(SIGINT, SIG_DFL);
    std::signal(SIGTERM, SIG_DFL);
  }).detach();
  return stop.get_token();
}

}  // namespace

std::stop_token StopOnSignal() {
  static const std::stop_token token = Install();
  return token;
}

void WaitForStop(const std::stop_token& stop) {
  while (Pause(std::chrono::hours(1), stop)) {
  }
}

}  // namespace fairseed
