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
      " --edges examples/town/edges.csv --nodes examples/town/nodes.csv \\\n    --group age";
  const std::string with_log = town + " --events examples/town/events.csv";
  const std::string tables = "--edges --nodes --direction ";
  const std::string log = "--events --keep-events ";
  const std::string stored = " --graph --data-dir --server";
  const std::string shown = " --report --json" + stored;
  const NamedCommand commands[] = {
      {"find", "Choose seeds whose word of mouth reaches every group",
       "fairseed find" + with_log + " -k 12 --output seeds.csv", FindCommand(),
       tables + log +
           "--group -k --budget --cost-column --target-reach --within --category --objective "
           "--exclude-file "
           "--reached --previous --infer-groups --viral-coefficient --effort --output" +
           shown},
      {"evaluate", "Estimate the reach of given seeds",
       "fairseed evaluate" + with_log + " --seeds seeds.csv", EvaluateCommand(),
       "--seeds " + tables + log + "--group --within --category --reached --viral-coefficient" +
           shown},
      {"compare", "Run several methods over a range of k or of budgets",
       "fairseed compare" + with_log + " -k 4:12:4 --methods optimize,greedy", CompareCommand(),
       tables + log +
           "--group -k --budget --cost-column --methods --within --category --effort --output" +
           shown},
      {"review", "Say what a campaign caused, and where that falls in its forecast",
       "fairseed review" + with_log + " --seeds seeds.csv --outcome outcome.csv", ReviewCommand(),
       "--outcome --job --seeds --as-of " + tables + log + "--group --category" + shown},
      {"learn", "Learn who sways whom from a log, and test it on the log's last part",
       "fairseed learn" + with_log, LearnCommand(),
       tables + log + "--group --category --output" + shown},
      {"embed", "Train an embedding and export it",
       "fairseed embed" + town + " --output vectors.csv", EmbedCommand(),
       tables + "--group --preset --dimensions --epochs --device --output --links-for" + shown},
      {"score", "Measure what an embedding keeps and what it leaks",
       "fairseed score" + town + " --labels language", ScoreCommand(),
       tables + "--group --preset --vectors --labels --tasks --repeats --output" + shown},
      {"generate", "Write a random graph, or a simulated log with known probabilities",
       "fairseed generate power-law --people 10000 --output large", GenerateCommand(),
       "model --output --people --shares --items --spread --random-seed --force"},
      {"graphs", "Upload, append to, list or delete stored graphs, or erase people from one",
       "fairseed graphs upload town --edges examples/town/edges.csv --server 127.0.0.1:7450",
       GraphsCommand(),
       "action name " + tables + log +
           "--keep-edges --people --people-file --force --json --data-dir --server --token-file"},
      {"jobs", "List, describe, watch, cancel or delete jobs",
       "fairseed jobs --server 127.0.0.1:7450", JobsCommand(),
       "action name --state --limit --json --data-dir --server --token-file"},
      {"token", "Make a bearer token for a server, set its attributes, or revoke it",
       "fairseed token --access access.json --tenant acme --name nightly --scope admin",
       TokenCommand()},
      {"serve", kServeDescription},
      {"completion", "Print a script with which a shell completes commands and flags",
       "source <(fairseed completion bash)", CompletionCommand()}};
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
