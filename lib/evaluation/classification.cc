#include "lib/evaluation/classification.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/parallel.h"
#include "lib/base/status_macros.h"
#include "lib/evaluation/keys.h"
#include "lib/evaluation/learners.h"
#include "lib/evaluation/link_scorers.h"
#include "lib/graph/people.h"

namespace fairseed {
namespace {

using evaluation::Gather;
using evaluation::Matrix;

// More labeled nodes are sampled down. The smallest test set, a tenth of these, still measures a
// share to a standard error of 0.5 / sqrt(5,000), under 0.01.
constexpr size_t kMaxLabeledNodes = 50'000;

absl::StatusOr<F1> ScoreSplit(const NodeVectors& vectors, const NodeLabels& labels,
                              std::span<const NodeId> training, std::span<const NodeId> test,
                              const Control& control) {
  Matrix known = Matrix::Zero(labels.num_labels, training.size());
  for (size_t i = 0; i < training.size(); ++i) {
    for (const uint32_t label : labels.of_node[training[i]]) known(label, i) = 1;
  }
  FS_ASSIGN_OR_RETURN(
      const Matrix scores,
      evaluation::LogisticScores(Gather(vectors, training), known, Gather(vectors, test), control));
  NodeLabels truth{.num_labels = labels.num_labels};
  NodeLabels predicted{.num_labels = labels.num_labels};
  std::vector<uint32_t> order(labels.num_labels);
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = 0; i < test.size(); ++i) {
    const auto end = order.begin() + truth.of_node.emplace_back(labels.of_node[test[i]]).size();
    std::ranges::partial_sort(order, end, {},
                              [&](uint32_t label) { return std::pair(-scores(label, i), label); });
    std::ranges::sort(predicted.of_node.emplace_back(order.begin(), end));
  }
  return ComputeF1(truth, predicted);
}

F1 Mean(std::span<const F1> scores) {
  F1 mean;
  for (const F1& score : scores) {
    mean.micro += score.micro / scores.size();
    mean.macro += score.macro / scores.size();
  }
  return mean;
}

F1 Deviation(std::span<const F1> scores) {
  if (scores.size() < 2) return {};
  const F1 mean = Mean(scores);
  F1 variance;
  for (const F1& score : scores) {
    variance.micro += std::pow(score.micro - mean.micro, 2) / (scores.size() - 1);
    variance.macro += std::pow(score.macro - mean.macro, 2) / (scores.size() - 1);
  }
  return {std::sqrt(variance.micro), std::sqrt(variance.macro)};
}

}  // namespace

absl::StatusOr<NodeLabels> MakeLabels(const Graph& graph, std::span<const std::string> attributes,
                                      std::string_view separator) {
  std::set<const Attribute*> named;
  for (const std::string& name : attributes) {
    FS_ASSIGN_OR_RETURN(const Attribute* attribute, RequireAttribute(graph, name));
    named.insert(attribute);
  }
  NodeLabels labels{.of_node = std::vector<std::vector<uint32_t>>(graph.num_nodes())};
  for (const Attribute* attribute : named) {
    std::map<std::string_view, uint32_t> numbers;
    std::vector<std::set<uint32_t>> of_value;
    for (const std::string& value : attribute->values) {
      std::vector<std::string_view> parts = {value};
      if (!separator.empty()) parts = absl::StrSplit(value, separator, absl::SkipWhitespace());
      std::set<uint32_t>& own = of_value.emplace_back();
      for (const std::string_view part : parts) {
        const auto [found, added] =
            numbers.emplace(absl::StripAsciiWhitespace(part), labels.num_labels);
        labels.num_labels += added;
        own.insert(found->second);
      }
    }
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      if (attribute->codes[node] == Attribute::kBlank) continue;
      const std::set<uint32_t>& own = of_value[attribute->codes[node]];
      labels.of_node[node].insert(labels.of_node[node].end(), own.begin(), own.end());
    }
  }
  return labels;
}

F1 ComputeF1(const NodeLabels& truth, const NodeLabels& predicted) {
  // F1 is twice the hits, over the true and the predicted together.
  std::vector<double> hits(truth.num_labels);
  std::vector<double> mentions(truth.num_labels);
  for (size_t node = 0; node < truth.of_node.size(); ++node) {
    for (const uint32_t label : truth.of_node[node]) ++mentions[label];
    for (const uint32_t label : predicted.of_node[node]) {
      ++mentions[label];
      hits[label] += std::ranges::binary_search(truth.of_node[node], label);
    }
  }
  double sum = 0;
  int present = 0;
  for (size_t label = 0; label < truth.num_labels; ++label) {
    if (mentions[label] == 0) continue;
    sum += 2 * hits[label] / mentions[label];
    ++present;
  }
  if (present == 0) return {};
  return {.micro = 2 * std::accumulate(hits.begin(), hits.end(), 0.0) /
                   std::accumulate(mentions.begin(), mentions.end(), 0.0),
          .macro = sum / present};
}

absl::StatusOr<std::vector<ClassificationResult>> EvaluateClassification(
    const NodeVectors& vectors, const NodeLabels& labels, const ClassificationOptions& options,
    const Control& control) {
  FS_RETURN_IF_ERROR(evaluation::CheckVectors(vectors, labels.of_node.size()));
  std::vector<NodeId> labeled;
  for (NodeId node = 0; node < labels.of_node.size(); ++node) {
    if (!labels.of_node[node].empty()) labeled.push_back(node);
  }
  if (labels.num_labels < 2 || labels.num_labels > kMaxLabels || labeled.size() < 2) {
    return absl::InvalidArgumentError(absl::StrCat(
        "there are ", labels.num_labels, " labels on ", labeled.size(),
        " nodes; classification takes from 2 to ", kMaxLabels, " labels, on at least 2 nodes"));
  }
  const NodeVectors noise =
      RandomVectors(vectors.num_nodes(), vectors.dimensions, options.random_seed);
  std::vector<ClassificationResult> results;
  for (const double share : options.training_shares) {
    // For each split, the vectors' score and then that of the noise.
    std::vector<absl::StatusOr<F1>> all(2 * options.splits);
    ParallelFor(all.size(), [&](size_t i) {
      std::vector<NodeId> nodes = labeled;
      Random(evaluation::Key(options.random_seed, evaluation::Stream::kSplits, i / 2))
          .Shuffle(std::span(nodes));
      nodes.resize(std::min(nodes.size(), kMaxLabeledNodes));
      const size_t cut =
          std::clamp<size_t>(std::llround(share * nodes.size()), 1, nodes.size() - 1);
      all[i] = ScoreSplit(i % 2 == 0 ? vectors : noise, labels, std::span(nodes).first(cut),
                          std::span(nodes).subspan(cut), {.stop = control.stop});
    });
    std::vector<F1> scores;
    std::vector<F1> controls;
    for (size_t i = 0; i < all.size(); ++i) {
      FS_ASSIGN_OR_RETURN((i % 2 == 0 ? scores : controls).emplace_back(), all[i]);
    }
    control.Report("classifying", std::ssize(results) + 1, std::ssize(options.training_shares));
    results.push_back({share, Mean(scores), Deviation(scores), Mean(controls)});
  }
  return results;
}

}  // namespace fairseed
