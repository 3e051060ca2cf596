#include "services/common/service_main.h"

#include <sys/stat.h>

#include <cstdlib>
#include <ranges>
#include <thread>

#include "CLI/CLI.hpp"
#include "lib/base/guarded.h"
#include "lib/base/status_macros.h"
#include "lib/help/help.h"
#include "lib/rpc/log.h"
#include "lib/rpc/metrics.h"
#include "lib/rpc/signals.h"
#include "lib/rpc/token.h"
#include "lib/storage/location.h"
#include "services/common/resources.h"

namespace fairseed {
namespace {

struct Settings {
  std::string address;
  std::string metrics_address;
  std::string health_address;
  WorkspaceOptions workspace{.share_cores = true};
  int threads = 0;
  int grace_seconds = 25;
  int calls = 0;
  TlsFiles tls;
  bool mesh = false;
  std::string token_file;
};

void Declare(CLI::App& app, const ServiceProgram& program, Settings& settings) {
  const CLI::Range count(0, 1 << 24);
  const CLI::Validator given(
      [](const std::string& text) { return text.empty() ? "it is empty" : ""; }, "");
  app.option_defaults()->always_capture_default();
  DeclareHelp(app, program.common_flags,
              program.example.empty() ? "" : "Example:\n  " + program.example + "\n");
  app.set_version_flag("--version", FAIRSEED_VERSION);
  const auto text = [&](const std::string& name, std::string& variable, const std::string& help) {
    app.add_option(name, variable, help)->check(given)->option_text("TEXT");
  };
  const auto number = [&](const std::string& name, int& variable, const std::string& help) {
    app.add_option(name, variable, help)->check(count)->option_text("INTEGER");
  };
  text("--listen", settings.address, "host:port; port 0 takes a free one");
  text("--metrics-listen", settings.metrics_address, "host:port for Prometheus, in plain HTTP");
  text("--health-listen", settings.health_address,
       "host:port for gRPC health checks alone, without TLS");
  text("--data-dir", settings.workspace.data_dir,
       "The folder for the stores that are not elsewhere");
  text("--artifacts", settings.workspace.artifacts,
       "A folder or s3://BUCKET/PREFIX that all the services share");
  number("--threads", settings.threads,
         "Threads for sampling; 0 is the container's limit, or all cores");
  number("--memory-mib", settings.workspace.memory_mib,
         "Memory to keep within; 0 is the container's limit, or all");
  number("--cache-mib", settings.workspace.cache_mib,
         "Memory for graphs that are kept for later calls; 0 is a third");
  number("--grace", settings.grace_seconds, "Seconds that work gets to end after SIGTERM");
  text("--tls-cert", settings.tls.certificate, "This server's certificate chain, in PEM");
  text("--tls-key", settings.tls.key, "Its key");
  text("--tls-client-ca", settings.tls.authority,
       "Admit only callers with a certificate from this authority");
  app.add_flag("--mesh", settings.mesh,
               "A service mesh encrypts the traffic, so TLS is not required");
  if (program.access_file == nullptr) {
    text("--service-token-file", settings.token_file, "Admit only callers that bear this token");
    number("--calls", settings.calls, "Calls at once; 0 is the default for this kind of worker");
  }
  for (const auto& [name, variable, help] : std::views::join(program.flags)) {
    CLI::Option* option =
        std::visit([&](auto* value) { return app.add_option(name, *value, help); }, variable);
    if (std::holds_alternative<int*>(variable)) {
      option->check(CLI::Range(1, 1 << 24))->option_text("INTEGER");
    } else if (std::holds_alternative<double*>(variable)) {
      option->check(CLI::Range(1e-9, 1e6))->option_text("NUMBER");
    } else {
      option->check(given)->option_text("TEXT");
    }
  }
}

absl::Status CheckExposure(const ServiceProgram& program, const Settings& settings) {
  if (IsLoopback(settings.address)) return absl::OkStatus();
  const auto refuse = [&](std::string_view need) {
    return absl::InvalidArgumentError(
        absl::StrCat(settings.address, " is beyond loopback, so it needs ", need));
  };
  if (settings.tls.certificate.empty() && !settings.mesh) {
    return refuse("TLS: give --tls-cert and --tls-key, or --mesh if a service mesh encrypts");
  }
  if (program.access_file != nullptr) {
    if (program.access_file->empty()) return refuse("authentication: give --access");
  } else if (settings.tls.authority.empty() && settings.token_file.empty()) {
    return refuse("authentication: give --tls-client-ca or --service-token-file");
  }
  return absl::OkStatus();
}

absl::Status Serve(const Settings& settings, const Workspace& workspace,
                   const Server::NamedService& service, const std::stop_token& stop) {
  std::shared_ptr<void> metrics;
  std::string metrics_address = settings.metrics_address;
  if (!metrics_address.empty()) {
    FS_ASSIGN_OR_RETURN(metrics, ServeMetrics(metrics_address));
  }
  FS_ASSIGN_OR_RETURN(const auto server, Server::Start(settings.address, {service}, settings.tls));
  std::unique_ptr<Server> health;
  if (!settings.health_address.empty()) {
    FS_ASSIGN_OR_RETURN(health, Server::Start(settings.health_address, {}));
  }
  Log("listening", {{"address", server->address()},
                    {"metrics", metrics_address},
                    {"health", health ? health->address() : ""},
                    {"version", FAIRSEED_VERSION},
                    {"threads", 1.0 * ThreadLimit()},
                    {"memory_mib", 1.0 * (workspace.memory_bytes() >> 20)}});
  WaitForStop(stop);
  if (health) health->ReportNotServing();
  Log("draining");
  // A watchdog. Interrupted calls get 8 more seconds, enough for one 5-second time-out of a store.
  // Whatever still waits by then is left to the leases.
  std::thread([grace = settings.grace_seconds] {
    std::this_thread::sleep_for(std::chrono::seconds(grace + 8));
    Log("stopped", {{"cause", "the drain took too long"}});
    std::_Exit(1);
  }).detach();
  server->Drain(std::chrono::seconds(settings.grace_seconds));
  return absl::OkStatus();
}

absl::Status Run(const ServiceProgram& program, const Settings& settings) {
  FS_RETURN_IF_ERROR(CheckExposure(program, settings));
  const std::stop_token stop = StopOnSignal();
  const auto threads = LimitThreads(settings.threads);
  WorkerOptions worker{.calls = settings.calls};
  if (!settings.token_file.empty()) {
    FS_ASSIGN_OR_RETURN(worker.token, ReadToken(settings.token_file));
  }
  FS_ASSIGN_OR_RETURN(const auto workspace, Workspace::Open(settings.workspace));
  return program.run({*workspace, worker, settings.mesh, !settings.metrics_address.empty(),
                      [&](const Server::NamedService& service) {
                        return Serve(settings, *workspace, service, stop);
                      }});
}

}  // namespace

int RunService(int argc, const char* const* argv, const ServiceProgram& program) {
  Settings settings{.address = program.address};
  CLI::App app(program.description, program.name);
  Declare(app, program, settings);
  if (PrintCompletions(app, argc, argv)) return 0;
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  umask(077);
  StartLogging(program.name);
  const absl::Status status = Guarded([&] { return Run(program, settings); });
  CloseS3();
  Log(status.ok() ? "stopped" : "failed", {{"cause", status.message()}});
  return status.ok() ? 0 : absl::IsInvalidArgument(status) ? 2 : 1;
}

}  // namespace fairseed
