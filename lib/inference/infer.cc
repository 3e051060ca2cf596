#include "lib/inference/infer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/base/errors.h"
#include "lib/base/parallel.h"
#include "lib/base/random.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/evaluation/keys.h"
#include "lib/evaluation/leakage.h"
#include "lib/evaluation/ties.h"
#include "lib/inference/calibration.h"

namespace fairseed {
namespace {

using inference::Calibration;
using inference::Evidence;
using inference::HeldOut;
using inference::Matrix;

constexpr size_t kFolds = 5;
// People times values. That is at least 4,096 people for the calibration's 516 parameters at most.
constexpr size_t kMostHeldOutCells = 1 << 20;
// Of all people's probabilities above 0 together. Beyond it they are rounded more coarsely, which
// large groups average out.
constexpr size_t kMostGuesses = 1 << 24;

// Every call has the same guesses, so that repeating it cannot average their rounding away.
uint64_t InferenceKey(uint64_t index) {
  return evaluation::Key(kDefaultRandomSeed, evaluation::Stream::kInference, index);
}

uint8_t Denominator(size_t unlabelled, size_t values) {
  if (unlabelled * values <= kMostGuesses) return UINT8_MAX;
  return values <= 4 ? 64 : std::clamp<size_t>(kMostGuesses / unlabelled, 4, UINT8_MAX);
}

// Standardized over the whole graph.
Eigen::RowVectorXf LogDegrees(const Adjacency& ties) {
  Eigen::ArrayXd logs(ties.num_nodes());
  for (NodeId node = 0; node < ties.num_nodes(); ++node) logs[node] = std::log1p(ties.degree(node));
  logs -= logs.mean();
  return (logs / std::sqrt(logs.square().mean() + 1e-6)).cast<float>().transpose();
}

// The people to hold out, fold by fold.
struct Folds {
  std::vector<NodeId> people;
  std::vector<size_t> starts = {0};
};

// Each value is spread evenly over the folds.
Folds MakeFolds(std::span<const NodeId> labelled, const Attribute& attribute) {
  const size_t count = std::min(labelled.size(), kMostHeldOutCells / attribute.values.size());
  std::vector<NodeId> by_value(labelled.begin(), labelled.begin() + count);
  std::ranges::stable_sort(by_value, {}, [&](NodeId node) { return attribute.codes[node]; });
  // Where all of them together are no more than a fold of the labelled, one will do.
  const size_t parts = count * kFolds <= labelled.size() ? 1 : std::min(kFolds, count);
  Folds folds;
  for (size_t fold = 0; fold < parts; ++fold) {
    for (size_t i = fold; i < count; i += parts) folds.people.push_back(by_value[i]);
    folds.starts.push_back(folds.people.size());
  }
  return folds;
}

absl::StatusOr<HeldOut> HoldOut(const Evidence& evidence, std::span<const NodeId> labelled,
                                const Eigen::RowVectorXf& degrees, const Control& control) {
  const Folds folds = MakeFolds(labelled, evidence.attribute);
  HeldOut held{.degrees = degrees(folds.people)};
  for (const NodeId node : folds.people) held.labels.push_back(evidence.attribute.codes[node]);
  for (Matrix& signal : held.signals) signal.resize(evidence.shares.size(), folds.people.size());
  for (size_t fold = 0; fold + 1 < folds.starts.size(); ++fold) {
    control.Report("inferring groups", fold, folds.starts.size());
    const size_t first = folds.starts[fold];
    const auto queries = std::span(folds.people).subspan(first, folds.starts[fold + 1] - first);
    std::vector<bool> hidden(degrees.size());
    for (const NodeId node : queries) hidden[node] = true;
    std::vector<NodeId> known(labelled.begin(), labelled.end());
    std::erase_if(known, [&](NodeId node) { return hidden[node]; });
    const auto keep = [&](int number, const Matrix& signal) {
      held.signals[number].middleCols(first, queries.size()) = signal;
    };
    FS_RETURN_IF_ERROR(ForEachSignal(evidence, known, queries, keep, control));
  }
  return held;
}

// Each person's probabilities from a calibration on the others.
Matrix CrossFitted(const HeldOut& held, const Eigen::VectorXf& shares, const Control& control) {
  Matrix all(shares.size(), held.labels.size());
  ParallelFor(kFolds, [&](size_t fold) {
    Eigen::RowVectorXf weights = Eigen::RowVectorXf::Ones(all.cols());
    for (Eigen::Index i = fold; i < all.cols(); i += kFolds) weights[i] = 0;
    const Matrix own = Calibration::Fit(held, weights, shares, control).Probabilities(held);
    for (Eigen::Index i = fold; i < all.cols(); i += kFolds) all.col(i) = own.col(i);
  });
  return all;
}

InferenceQuality Assess(const Matrix& probabilities, std::span<const int32_t> labels,
                        const Eigen::VectorXf& shares) {
  InferenceQuality quality{.values = std::vector<InferenceQuality::Value>(shares.size())};
  std::vector<double> named(shares.size());
  std::vector<double> right(shares.size());
  double loss = 0;
  double loss_of_shares = 0;
  for (size_t i = 0; i < labels.size(); ++i) {
    Eigen::Index likeliest = 0;
    probabilities.col(i).maxCoeff(&likeliest);
    ++named[likeliest];
    right[likeliest] += likeliest == labels[i];
    loss -= std::log(probabilities(labels[i], i));
    loss_of_shares -= std::log(shares[labels[i]]);
  }
  quality.explained = std::max(0.0, 1 - loss / loss_of_shares);
  quality.baseline_accuracy = shares.maxCoeff();
  for (Eigen::Index value = 0; value < shares.size(); ++value) {
    std::vector<float> scores[2];  // Of the others, and of the value's own people.
    for (size_t i = 0; i < labels.size(); ++i)
      scores[labels[i] == value].push_back(probabilities(value, i));
    InferenceQuality::Value& own = quality.values[value];
    if (!scores[0].empty() && !scores[1].empty()) own.auc = Auc(scores[1], scores[0]);
    if (named[value] > 0) own.precision = right[value] / named[value];
    if (!scores[1].empty()) own.recall = right[value] / scores[1].size();
    quality.accuracy += right[value] / labels.size();
  }
  return quality;
}

// `probabilities` has a column for each of the attribute's blanks, in order.
Guesses Rounded(const Matrix& probabilities, const Attribute& attribute) {
  Guesses guesses{attribute.name, Denominator(probabilities.cols(), probabilities.rows())};
  Eigen::VectorXd own;
  Random random(InferenceKey(1));
  for (Eigen::Index column = 0; const int32_t code : attribute.codes) {
    if (code == Attribute::kBlank) {
      own = probabilities.col(column++).cast<double>();
      DivideAtRandom(guesses.denominator, {own.data(), attribute.values.size()}, random.Unit(),
                     [&](size_t value, uint32_t numerator) {
                       guesses.values.push_back(value);
                       guesses.numerators.push_back(numerator);
                     });
    }
    guesses.offsets.push_back(guesses.values.size());
  }
  return guesses;
}

}  // namespace

absl::Status CheckInferable(const Attribute& attribute) {
  const size_t values = attribute.values.size();
  if (values >= 2 && values <= kMaxGuessedValues) return absl::OkStatus();
  return InvalidArgument("groups can be inferred for a column of 2 to ", kMaxGuessedValues,
                         " values, and ", Quoted(attribute.name), " has ", values);
}

absl::StatusOr<Inference> Infer(const Graph& graph, const NodeVectors& vectors,
                                const Attribute& attribute, const Control& control) {
  FS_RETURN_IF_ERROR(CheckInferable(attribute));
  std::vector<NodeId> labelled;
  std::vector<NodeId> unlabelled;
  std::vector<size_t> counts(attribute.values.size());
  for (NodeId node = 0; node < graph.num_nodes(); ++node) {
    const int32_t code = attribute.codes[node];
    (code == Attribute::kBlank ? unlabelled : labelled).push_back(node);
    if (code != Attribute::kBlank) ++counts[code];
  }
  Random(InferenceKey(0)).Shuffle(std::span(labelled));
  const Adjacency ties = Ties(graph);
  const Eigen::RowVectorXf degrees = LogDegrees(ties);
  Evidence evidence{ties, vectors, attribute, Eigen::VectorXf(counts.size())};
  for (size_t value = 0; value < counts.size(); ++value)
    evidence.shares[value] = static_cast<float>(counts[value]) / labelled.size();

  FS_ASSIGN_OR_RETURN(const HeldOut held, HoldOut(evidence, labelled, degrees, control));
  InferenceQuality quality =
      Assess(CrossFitted(held, evidence.shares, control), held.labels, evidence.shares);
  quality.labelled = labelled.size();
  for (size_t value = 0; value < counts.size(); ++value)
    quality.values[value].labelled = counts[value];

  const Calibration calibration = Calibration::Fit(
      held, Eigen::RowVectorXf::Ones(held.labels.size()), evidence.shares, control);
  Matrix logits = calibration.Base(degrees(unlabelled));
  const auto add = [&](int number, const Matrix& signal) {
    logits += calibration.weight(number) * signal;
  };
  FS_RETURN_IF_ERROR(ForEachSignal(evidence, labelled, unlabelled, add, control));
  inference::Softmax(logits);
  return Inference{Rounded(logits, attribute), std::move(quality)};
}

// Five matrices of people by values, the ties with their weights, and what is held out.
size_t InferenceBytes(const Graph& graph, const Attribute& attribute) {
  return (20 * attribute.values.size() + 64) * graph.num_nodes() + 16 * graph.num_arcs() +
         (192 << 20);
}

}  // namespace fairseed
