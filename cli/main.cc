#include <sysexits.h>

#include <iostream>
#include <string_view>

#include "cli/commands.h"
#include "cli/option_names.h"
#include "lib/base/guarded.h"
#include "lib/base/reason.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/rpc/log.h"
#include "lib/rpc/signals.h"
#include "lib/storage/location.h"
#include "services/embedded/programs.h"

namespace fairseed {
namespace {

absl::Status RunCommand(int argc, const char* const* argv) {
  const std::string town =
      " --edges examples/town/edges.csv --nodes examples/town/nodes.csv --group age";
  const NamedCommand commands[] = {
      {"find", "Choose k seeds whose reach is fair to every group",
       "fairseed find" + town + " -k 12 --output seeds.csv", FindCommand()},
      {"evaluate", "Estimate the reach of given seeds",
       "fairseed evaluate" + town + " --seeds seeds.csv", EvaluateCommand()},
      {"compare", "Run several methods over a range of k or of budgets",
       "fairseed compare" + town + " -k 4:12:4 --methods optimize,greedy,degree", CompareCommand()},
      {"review", "Say what a campaign caused, and where that falls in its forecast",
       "fairseed review" + town + " --seeds seeds.csv --outcome examples/town/outcome.csv",
       ReviewCommand()},
      {"learn", "Learn who sways whom from a log, and test it on items held out",
       "fairseed learn" + town + " --events examples/town/events.csv", LearnCommand()},
      {"embed", "Train an embedding and export it",
       "fairseed embed" + town + " --output vectors.csv", EmbedCommand()},
      {"score", "Measure what an embedding keeps and what it leaks",
       "fairseed score" + town + " --labels language", ScoreCommand()},
      {"generate", "Write a random graph, or a simulated log with known probabilities",
       "fairseed generate power-law --people 10000 --output large", GenerateCommand()},
      {"graphs", "Upload, append to, list or delete stored graphs, or erase people from one",
       "fairseed graphs upload town --edges examples/town/edges.csv --server 127.0.0.1:7450",
       GraphsCommand()},
      {"jobs", "List, describe, watch, cancel or delete jobs",
       "fairseed jobs --server 127.0.0.1:7450", JobsCommand()},
      {"token", "Make a bearer token for a server, set its attributes, or revoke it",
       "fairseed token --access access.json --tenant acme --name nightly --scope admin",
       TokenCommand()},
      {"serve", kServeDescription}};
  FS_ASSIGN_OR_RETURN(Command* const command, ParseArguments(argc, argv, commands));
  if (command == nullptr) return absl::OkStatus();
  SilenceLibraries();
  FS_RETURN_IF_ERROR(command->Run(StopOnSignal()));
  return std::cout.flush() ? absl::OkStatus() : absl::UnknownError("cannot write the output");
}

// The services' messages speak of the API.
std::string_view Advice(const absl::Status& status) {
  if (kTokenMissing.Explains(status)) return "Give --token-file, or set FAIRSEED_TOKEN.\n";
  if (kGraphHasJobs.Explains(status)) return "The flag is --force.\n";
  if (kLocationNotAllowed.Explains(status))
    return "A server allows one by --import-from, or by importLocations in its access file.\n";
  if (Reason::Of(status) == "UNAVAILABLE") return "If the server has TLS, give --tls-ca.\n";
  return "";
}

int ExitStatus(const absl::Status& status) {
  if (kTooLarge.Explains(status) || kTargetOutOfReach.Explains(status)) return 2;
  if (kStoreDenied.Explains(status)) return EX_NOPERM;
  switch (status.code()) {
    case absl::StatusCode::kOk:
      return 0;
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kOutOfRange:  // Training diverged, as it would again.
      return 2;
    case absl::StatusCode::kUnauthenticated:
    case absl::StatusCode::kPermissionDenied:
      return EX_NOPERM;
    case absl::StatusCode::kResourceExhausted:
      return kOverloaded.Explains(status) || kQuotaExceeded.Explains(status) ||
                     kStorageFull.Explains(status)
                 ? EX_TEMPFAIL
                 : 1;
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kDeadlineExceeded:
      return EX_TEMPFAIL;
    case absl::StatusCode::kCancelled:
      return 130;
    default:
      return 1;
  }
}

}  // namespace
}  // namespace fairseed

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "serve")
    return fairseed::RunServe(argc - 1, argv + 1);
  const absl::Status status = fairseed::Guarded([&] { return fairseed::RunCommand(argc, argv); });
  fairseed::CloseS3();
  if (!status.ok()) {
    std::cerr << "fairseed: " << status.code() << ": "
              << fairseed::Printable(fairseed::WithFlags(status.message())) << "\n"
              << fairseed::Advice(status);
  }
  return fairseed::ExitStatus(status);
}
