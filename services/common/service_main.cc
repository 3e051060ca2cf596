#include "services/common/service_main.h"

#include <iostream>

#include "CLI/CLI.hpp"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log.h"
#include "lib/base/status_macros.h"
#include "lib/rpc/signals.h"
#include "tbb/global_control.h"

namespace fairseed {
namespace {

struct Settings {
  std::string address;
  std::string data_dir = "fairseed-data";
  int threads = 0;
  size_t cache_mib = kDefaultCacheMiB;
  int grace_seconds = 25;
};

bool IsLoopback(std::string_view address) {
  return address.starts_with("127.") || address.starts_with("localhost:") ||
         address.starts_with("[::1]:");
}

absl::Status Run(const ServiceProgram& program, const Settings& settings) {
  const std::stop_token stop = StopOnSignal();
  const auto threads = LimitThreads(settings.threads);
  FS_ASSIGN_OR_RETURN(const auto workspace, Workspace::Open(settings.data_dir, settings.cache_mib));
  return program.run(*workspace, [&](const Server::NamedService& service) {
    FS_ASSIGN_OR_RETURN(const auto server, Server::Start(settings.address, {service}));
    LOG_IF(WARNING, !IsLoopback(settings.address))
        << "calls are neither encrypted nor authenticated; admit only trusted hosts";
    LOG(INFO) << program.name << " listening on " << server->address();
    WaitForStop(stop);
    LOG(INFO) << "draining";
    server->Drain(std::chrono::seconds(settings.grace_seconds));
    return absl::OkStatus();
  });
}

}  // namespace

int RunService(int argc, const char* const* argv, const ServiceProgram& program) {
  Settings settings{.address = program.address};
  CLI::App app(program.description, program.name);
  app.option_defaults()->always_capture_default();
  app.get_formatter()->enable_footer_formatting(false);
  if (!program.example.empty()) app.footer("Example:\n  " + program.example);
  app.set_version_flag("--version", FAIRSEED_VERSION);
  app.add_option("--listen", settings.address, "host:port; port 0 takes a free one")
      ->check([](const std::string& address) { return address.empty() ? "it is empty" : ""; });
  app.add_option("--data-dir", settings.data_dir, "The folder that all the services share");
  app.add_option("--threads", settings.threads, "Threads for sampling; 0 is all cores")
      ->check(CLI::Range(0, 4096));
  app.add_option("--cache-mib", settings.cache_mib, "Memory for recently used graphs")
      ->check(CLI::Range(1, 1 << 24));
  app.add_option("--grace", settings.grace_seconds, "Seconds that calls get to end after SIGTERM")
      ->check(CLI::Range(0, 86400));
  for (const auto& [name, variable, help] : program.flags) {
    if (int* const* number = std::get_if<int*>(&variable)) {
      app.add_option(name, **number, help)->check(CLI::Range(1, 1024));
    } else {
      app.add_option(name, *std::get<std::string*>(variable), help);
    }
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfo);
  const absl::Status status = Run(program, settings);
  if (!status.ok()) std::cerr << program.name << ": " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

std::shared_ptr<void> LimitThreads(int threads) {
  if (threads == 0) return nullptr;
  return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                               threads);
}

}  // namespace fairseed
