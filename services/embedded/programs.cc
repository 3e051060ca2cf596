#include "services/embedded/programs.h"

#include "lib/base/status_macros.h"
#include "lib/storage/database.h"
#include "services/common/resources.h"
#include "services/common/service_main.h"
#include "services/embedded/embedded.h"

namespace fairseed {

int RunServe(int argc, const char* const* argv) {
  OrchestratorOptions options;
  TrainerOptions training;
  const auto run = [&](const Host& host) {
    training.probe_leakage = host.metrics;
    training.test_device_at_start = training.device != "auto" && training.device != "cpu";
    return HostTrainer(training, [&](const TrainerOptions& hosted) {
      FS_ASSIGN_OR_RETURN(const auto services, Embedded::Start(host.workspace, options, hosted));
      return host.serve(services->orchestrator());
    });
  };
  return RunService(
      argc, argv,
      {.name = "fairseed serve",
       .description = kServeDescription,
       .address = kOrchestratorAddress,
       .flags = {options.Flags(), training.Flags()},
       .access_file = &options.access_file,
       .run = run,
       .example = "fairseed serve --data-dir fairseed-data --listen 127.0.0.1:7450",
       .common_flags = "--listen --data-dir --database --artifacts --access --tls-cert --tls-key "
                       "--metrics-listen --threads --memory-mib --retention-days --device"});
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> StartForCommand(const CommandSettings& settings) {
  struct Running {  // Each part needs those before it, and so ends first.
    std::shared_ptr<void> threads;
    std::unique_ptr<Workspace> workspace;
    std::unique_ptr<Embedded> services;
    std::unique_ptr<Server> server;
    std::shared_ptr<grpc::Channel> channel;
  };
  WorkspaceOptions stores{.data_dir = settings.data_dir};
  OrchestratorOptions orchestrator{.job_threads = 1, .one_command = true};
  if (settings.data_dir.empty()) {  // No clean-up would run after SIGKILL, so none must be needed.
    stores.artifacts = ArtifactStore::kTemporary;
    orchestrator.database = Database::kInMemory;
  }
  const auto all = std::make_shared<Running>();
  all->threads = LimitThreads(settings.threads);
  FS_ASSIGN_OR_RETURN(all->workspace, Workspace::Open(stores));
  FS_ASSIGN_OR_RETURN(all->services, Embedded::Start(*all->workspace, orchestrator,
                                                     {.probe_leakage = settings.probe_leakage}));
  FS_ASSIGN_OR_RETURN(all->server, Server::Start("", {all->services->orchestrator()}));
  all->channel = all->server->InProcessChannel();
  return std::shared_ptr<grpc::Channel>(all, all->channel.get());  // It shares in owning them all.
}

}  // namespace fairseed
