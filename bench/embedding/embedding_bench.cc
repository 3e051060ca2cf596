// Measures the figures of docs/embedding-benchmarks.md. One benchmark a process, so that peak
// memory is that benchmark's own.
#include <algorithm>
#include <iostream>
#include <iterator>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "bench/embedding/benchmarks.h"
#include "lib/embedding/embedder.h"

namespace fairseed {
namespace {

struct Entry {
  std::string_view name;
  absl::Status (*run)(Bench&);
  std::string_view summary;
};

constexpr Entry kBenchmarks[] = {
    {"device", [](Bench&) { return absl::OkStatus(); }, "only find the device"},
    {"rice", Rice, "leakage and link prediction, with and without critics"},
    {"hep-th", HepTh, "link prediction"},
    {"lastfm", LastFm, "node classification"},
    {"enron", Enron, "ELAINE's Table III, and predicted edge attributes"},
    {"validation", Validation, "ELAINE's loss weights, on validation edges of enron"},
    {"presets", Presets, "link prediction, classification and time of each preset"},
    {"rice-time", RiceTime, "time and memory of adversarial"},
    {"deezer", Deezer, "time and memory of elaine"},
    {"deezer-adversarial", DeezerAdversarial, "time and memory of adversarial"},
    {"million", Million, "one adversarial epoch on a generated graph of ten million edges"},
    {"million-spectral", MillionSpectral, "spectral on the same graph"},
    {"calls", Calls, "operator calls and waits of a GPU's epoch on that graph, counted on the CPU"},
    {"large-steps", LargeSteps, "quality with the default batch and with one of 256 people"},
    {"hundred-thousand", HundredThousand, "adversarial on a generated graph of 500,000 edges"},
};

int Usage() {
  std::cerr << "Usage: embedding_bench NAME [--device D] [--threads N] [--repeats N]\n"
               "                            [--preset NAME]... [--graph NAME]\n\n";
  for (const Entry& entry : kBenchmarks) {
    std::cerr << absl::StrFormat("  %-19s %s\n", entry.name, entry.summary);
  }
  std::cerr << "\nFAIRSEED_DATA names the folder of public graphs; a benchmark without its graph\n"
               "is skipped. The exit status is 1 for a missed target and 2 for an error.\n";
  return 2;
}

std::optional<Preset> PresetNamed(std::string_view name) {
  for (int i = 0; i <= static_cast<int>(Preset::kSpectral); ++i) {
    if (PresetName(static_cast<Preset>(i)) == name) return static_cast<Preset>(i);
  }
  return std::nullopt;
}

int Main(int argc, char** argv) {
  if (argc < 2 || argc % 2 != 0) return Usage();
  const Entry* entry = std::ranges::find(kBenchmarks, argv[1], &Entry::name);
  if (entry == std::end(kBenchmarks)) return Usage();
  Bench bench;
  for (int i = 2; i < argc; i += 2) {
    const std::string_view flag = argv[i];
    int number = 0;
    const bool positive = absl::SimpleAtoi(argv[i + 1], &number) && number > 0;
    if (flag == "--device") {
      bench.device = argv[i + 1];
    } else if (flag == "--threads" && positive) {
      bench.threads = number;
    } else if (flag == "--repeats" && positive) {
      bench.repeats = number;
    } else if (flag == "--graph") {
      bench.graph = argv[i + 1];
    } else if (const std::optional<Preset> preset = PresetNamed(argv[i + 1]);
               flag == "--preset" && preset) {
      bench.presets.push_back(*preset);
    } else {
      return Usage();
    }
  }
  const absl::StatusOr<std::string> device = ResolveDevice(bench.device);
  absl::Status status = device.status();
  if (status.ok()) {
    std::cout << "## " << entry->name << " (" << *device
              << ", threads: " << (bench.threads > 0 ? std::to_string(bench.threads) : "all")
              << ")\n";
    status = entry->run(bench);
  }
  if (status.ok()) return bench.missed ? 1 : 0;
  std::cerr << (absl::IsNotFound(status) ? "skipped: " : "error: ") << status.message() << "\n";
  return absl::IsNotFound(status) ? 0 : 2;
}

}  // namespace

TrainOptions Bench::Options(Preset preset, uint64_t random_seed,
                            std::initializer_list<std::string> sensitive) const {
  TrainOptions options{
      .preset = preset, .random_seed = random_seed, .device = device, .threads = threads};
  for (const std::string& name : sensitive) options.sensitive.push_back({name});
  return options;
}

void Bench::Target(std::string_view what, double value, double least, double most) {
  const bool met = value >= least && value <= most;
  missed = missed || !met;
  std::cout << absl::StrFormat("%s: %s is %.3f (target: %.3g to %.3g)\n", met ? "met" : "MISSED",
                               what, value, least, most);
}

void PrintHeader(std::initializer_list<std::string_view> columns) {
  std::cout << "\n| " << absl::StrJoin(columns, " | ") << " |\n|";
  for (size_t i = 0; i < columns.size(); ++i) std::cout << " --- |";
  std::cout << "\n";
}

void PrintRow(std::initializer_list<std::string_view> cells) {
  std::cout << "| " << absl::StrJoin(cells, " | ") << " |\n" << std::flush;
}

}  // namespace fairseed

int main(int argc, char** argv) { return fairseed::Main(argc, argv); }
