// The embedding benchmarks. Each prints Markdown tables, then its targets.
#ifndef FAIRSEED_BENCH_EMBEDDING_BENCHMARKS_H_
#define FAIRSEED_BENCH_EMBEDDING_BENCHMARKS_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "lib/embedding/options.h"

namespace fairseed {

struct Bench {
  std::string device = "cpu";
  int threads = 0;
  std::vector<Preset> presets;      // For `presets`; empty for all that have no critics.
  std::string graph;                // For `presets`; empty for its own list.
  std::optional<uint64_t> repeats;  // Random seeds 1, 2, ...; each benchmark has a default.
  bool missed = false;

  TrainOptions Options(Preset preset, uint64_t random_seed,
                       std::initializer_list<std::string> sensitive = {}) const;

  // Prints whether `value` lies in [least, most], and remembers if it does not.
  void Target(std::string_view what, double value, double least, double most);
};

void PrintHeader(std::initializer_list<std::string_view> columns);
void PrintRow(std::initializer_list<std::string_view> cells);

absl::Status Rice(Bench& bench);
absl::Status HepTh(Bench& bench);
absl::Status LastFm(Bench& bench);
absl::Status Enron(Bench& bench);
absl::Status Validation(Bench& bench);
absl::Status Presets(Bench& bench);

absl::Status RiceTime(Bench& bench);
absl::Status Deezer(Bench& bench);
absl::Status DeezerAdversarial(Bench& bench);
absl::Status HundredThousand(Bench& bench);
absl::Status Million(Bench& bench);
absl::Status MillionSpectral(Bench& bench);
absl::Status Calls(Bench& bench);
absl::Status LargeSteps(Bench& bench);

}  // namespace fairseed

#endif  // FAIRSEED_BENCH_EMBEDDING_BENCHMARKS_H_
