#include "lib/learning/learn.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "lib/base/status_macros.h"
#include "lib/learning/fit.h"

namespace fairseed {
namespace {

constexpr size_t kFewestItemsToTest = 5;

// The time before which four fifths of the events lie.
int64_t CutoffOf(const EventLog& log) {
  std::vector<int64_t> times = log.times;
  const auto cutoff = times.begin() + 4 * std::ssize(times) / 5;
  std::ranges::nth_element(times, cutoff);
  return *cutoff;
}

EventLog Before(const EventLog& log, int64_t cutoff) {
  EventLog part{.categories = log.categories};
  for (size_t item = 0; item < log.num_items(); ++item) {
    for (size_t e = log.offsets[item]; e < log.offsets[item + 1] && log.times[e] < cutoff; ++e) {
      part.Append(log.people[e], log.times[e]);
      if (!log.referrers.empty()) part.referrers.push_back(log.referrers[e]);
      if (!log.outsiders.empty()) part.outsiders.push_back(log.outsiders[e]);
    }
    part.EndItem();
    if (!log.category_of.empty()) part.category_of.resize(part.num_items(), log.category_of[item]);
  }
  return part;
}

// Whether more than three in ten pairs of an item's adopters have the same time, outside bursts.
// Timing then cannot tell influence from shared taste, though referrers do.
bool HasCoarseTimes(const LogEvidence& evidence) {
  const EventLog& log = evidence.log;
  double tied = 0;
  double later = 0;
  for (size_t item = 0; item < log.num_items(); ++item) {
    const size_t size = log.offsets[item + 1] - log.offsets[item];
    for (size_t event = log.offsets[item] + 1, run = 0; event < log.offsets[item + 1]; ++event) {
      run = log.times[event] == log.times[event - 1] ? run + 1 : 0;
      later += evidence.causes[event] != Cause::kBurst;
      if (evidence.causes[event] == Cause::kOpen) tied += 2.0 * run / size;
    }
  }
  return tied > 0.3 * later;
}

// Runs a fit's steps, and reports on them.
class Steps {
 public:
  explicit Steps(const LearnControl& control) : control_(control) {}

  void Show(const Backtest& backtest) { progress_.backtest = &backtest; }

  // Until two steps in a row hardly move the share of word of mouth. The more a step costs, the
  // more it must move it to be worth another. While shared taste still moves much, a pause of that
  // share is only a turning point.
  absl::StatusOr<Fit::Shares> Settle(Fit& fit, int fits_left) {
    constexpr int kMost = 96;
    constexpr double kMuch = 6e-3;
    const LogEvidence& evidence = fit.evidence();
    const double cost =
        std::max(CostOfFitting(evidence.graph, evidence.log.size(), evidence.pairs.size()), 1.0);
    const double hardly = std::min(3e-4 * cost, kMuch);
    const int fewest = cost > 2 ? 2 + 2 * (progress_.step == 0) : 8;
    Fit::Shares shares;
    for (int step = 1, calm = 0; step <= kMost && (step <= fewest || calm < 2); ++step) {
      FS_RETURN_IF_ERROR(Control{control_.stop}.Check());
      const Fit::Shares before = std::exchange(shares, fit.Step());
      const bool still = std::abs(shares.influenced - before.influenced) < hardly &&
                         std::abs(shares.by_taste - before.by_taste) < kMuch;
      calm = still ? calm + 1 : 0;
      ++progress_.step;
      progress_.steps = progress_.step + std::max(2 * fewest - step, 2) + 2 * fewest * fits_left;
      progress_.log_likelihood = shares.log_likelihood;
      progress_.influenced_share = shares.influenced;
      if (control_.on_progress) control_.on_progress(progress_);
    }
    return shares;
  }

 private:
  const LearnControl& control_;
  LearnProgress progress_;
};

// `model` is that of `fit`, and `tastes` came with it.
Forecaster ForecasterOf(const Fit& fit, const Fit::Shares& shares, LearnedModel& model,
                        std::vector<float> tastes) {
  const Graph& graph = fit.evidence().graph;
  std::vector<float> present = std::exchange(model.present, {});
  Forecaster forecaster{model.ArcProbabilities(graph, EventLog::kNoCategory),
                        std::move(tastes),
                        {},
                        fit.Delays(),
                        std::max(1 - shares.influenced - shares.by_taste, 0.0),
                        fit.items().AttentionLeftHalfway(),
                        fit.items().ViralityOfExposures()};
  model.present = std::move(present);
  for (NodeId person = 0; person < graph.num_nodes(); ++person)
    forecaster.activities.push_back(fit.items().activity(person));
  forecaster.pull = [&fit, &model](NodeId person, int64_t time, int32_t category) {
    return fit.pulls(false).AsOf(person, time, category) /
           model.senders.Of(person, EventLog::kNoCategory).mean;
  };
  forecaster.present = [&fit](NodeId person, int64_t time) {
    return fit.presence().people[person].At(time);
  };
  return forecaster;
}

void KeepTodaysArcs(const AllArcs& arcs, LearnedModel& model) {
  if (!arcs.has_times()) return;
  size_t kept = 0;
  for (ArcId arc = 0; arc < arcs.graph().num_arcs(); ++arc) {
    if (arcs.Today(arc)) model.rates[kept++] = model.rates[arc];
  }
  model.rates.resize(kept);
  std::erase_if(model.arc_counts, [&](auto& counted) { return !arcs.Today(counted.arc); });
  for (LearnedModel::ArcCount& counted : model.arc_counts)
    counted.arc = arcs.Today(counted.arc).value_or(0);
}

// How far the model's hazards were off in the backtest: the root mean square of the logarithm of
// predicted over actual, in the bins of its calibration. What chance alone explains is left in, so
// a short record gives a large error.
double MisfitOf(const Backtest& backtest) {
  CountAndExposure squares{1, 1};
  for (const Backtest::Bin& bin : backtest.calibration) {
    const double error = PortableLog((bin.predicted + 1) / (bin.adoptions + 1));
    squares += {bin.predicted * error * error, bin.predicted};
  }
  return std::sqrt(squares.count / squares.exposure);
}

// The posterior probability that there is any influence, for an estimate of its share with this
// standard error. The prior gives even odds to none and to any share.
double ChanceOfInfluence(double share, double error) {
  const double z = share / error;
  return 1 /
         (1 + PortableExp(-std::min(z * z / 2, 700.0)) / (std::sqrt(2 * std::numbers::pi) * error));
}

// Beyond the posterior's own doubt, the level of influence is as uncertain as the model's record
// shows: by what its misfit could pass to influence from the other causes, and by how far the
// forward test was off. A cause that is not there can only gain from errors, so it counts as far as
// it stands out of them.
void AllowForErrors(const Fit::Shares& shares, LearnedInfluence& result) {
  const double misfit = std::min(MisfitOf(result.backtest) * shares.sensitivity, 1.0);
  const double found = shares.influenced;
  const double variance = found * found * misfit * misfit + shares.deviation * shares.deviation;
  const double kept = ChanceOfInfluence(found, std::sqrt(variance));
  for (Pulls::Person& person : result.model.senders.people) person.prior *= kept;
  for (float& adoptions : result.influenced_by_person) adoptions *= kept;
  result.model.influenced = kept * found;
  result.model.by_taste = shares.by_taste + (1 - kept) * found;
  // Where timing tells too little, half of what clusters could be either.
  const double open = result.coarse_times ? (found + shares.by_taste) / 2 : 0;
  const double margin =
      1.96 * std::sqrt(kept * (variance + (1 - kept) * found * found) + open * open);
  result.influenced = {kept * found, std::max(kept * found - margin, 0.0),
                       std::min(kept * found + margin, 1.0)};
  // The model itself is known to be right only as far as the forward test can tell.
  constexpr double kPriorError = 0.05;
  const ForwardTest::Figure& tested = result.forward_test.people;
  const double untested =
      1 / (1 / (kPriorError * kPriorError) + (tested.variance > 0 ? 1 / tested.Chance() : 0));
  const double doubt = result.model.level_doubt + tested.ErrorBeyondChance() +
                       std::min(misfit * misfit + open * open / (found * found + 1e-30), 1.0);
  result.model.level_doubt = std::min((1 + std::max(doubt, untested)) / kept - 1, kMostDispersion);
}

void Describe(const Fit& fit, const LagBins& bins, LearnedInfluence& result) {
  const LogEvidence& evidence = fit.evidence();
  result.coarse_times = HasCoarseTimes(evidence);
  result.burst_events = std::ranges::count(evidence.causes, Cause::kBurst);
  result.along_direction = evidence.along_direction;
  result.against_direction = evidence.against_direction;
  result.influenced_by_person.resize(evidence.graph.num_nodes());
  for (uint32_t event = 0; event < evidence.log.size(); ++event) {
    result.influenced_by_person[evidence.log.people[event]] +=
        evidence.causes[event] == Cause::kNewcomer;
    for (const LogEvidence::Pair& pair : evidence.PairsOf(event))
      result.influenced_by_person[evidence.log.people[pair.target]] += fit.Influenced(event, pair);
  }
  const LagDistribution delays = fit.Delays();
  std::ranges::transform(std::array{0.1, 0.5, 0.9}, result.delay_seconds.begin(),
                         [&](double share) { return delays.Quantile(bins, share) / 1e6; });
  constexpr int kQuantiles = 128;
  double least = delays.Quantile(bins, 0.5 / kQuantiles) / 2 + 1;
  for (int i = 0; i <= kQuantiles; ++i) {
    const double share = std::min(i + 0.0, kQuantiles - 0.25) / kQuantiles;
    least = std::max(least + 1, delays.Quantile(bins, share));
    result.model.delays.quantiles.push_back(least);
  }
  result.model.virality_dispersion = fit.items().virality_dispersion();
  result.model.leaving = fit.presence().leaving;
}

}  // namespace

absl::StatusOr<LearnedInfluence> LearnInfluence(const Graph& graph, const Groups& groups,
                                                const LearnOptions& options,
                                                const LearnControl& control) {
  const EventLog& log = graph.log();
  const Control stoppable{control.stop};
  const LagBins bins(log);
  const AllArcs arcs(graph);
  const int64_t cutoff = CutoffOf(log);
  EventLog earlier = log.num_items() < kFewestItemsToTest ? EventLog() : Before(log, cutoff);
  const bool tests = !earlier.empty();
  std::optional<LogEvidence> evidence;
  const auto gather = [&](const EventLog& from) {
    evidence.reset();
    absl::StatusOr<LogEvidence> gathered =
        GatherEvidence(arcs, from, bins, control.on_memory, stoppable);
    if (!gathered.ok()) return gathered.status();
    evidence.emplace(*std::move(gathered));
    return absl::OkStatus();
  };
  FS_RETURN_IF_ERROR(gather(tests ? earlier : log));
  const Covariates covariates =
      MakeCovariates(arcs, groups, options.edge_columns, *evidence, stoppable);
  FS_RETURN_IF_ERROR(stoppable.Check());
  Fit fit(covariates, bins, *evidence);
  Steps steps(control);
  LearnedInfluence result{.edge_columns = covariates.edge_columns};
  Fit::Shares shares;
  // Settles the fit on the present evidence, and backtests it on `tested` from this time on.
  const auto learn = [&](int fits_left, const EventLog& tested, int64_t from) -> absl::Status {
    FS_ASSIGN_OR_RETURN(shares, steps.Settle(fit, fits_left));
    std::vector<float> tastes;
    result.model = fit.Model(tastes);
    if (tested.empty()) return absl::OkStatus();
    const Forecaster forecaster = ForecasterOf(fit, shares, result.model, std::move(tastes));
    FS_ASSIGN_OR_RETURN(result.backtest,
                        RunBacktest(groups, bins, *evidence, forecaster, tested, from, stoppable));
    steps.Show(result.backtest);
    return absl::OkStatus();
  };

  std::optional<EarlierSeeds> seeds;
  if (tests) {
    const EventLog none;
    FS_RETURN_IF_ERROR(learn(1, graph.backtest_log().empty() ? log : none, cutoff));
    seeds.emplace(fit, std::exchange(result.model, {}), cutoff);
    FS_RETURN_IF_ERROR(gather(log));
    fit.Use(*evidence);
    earlier = {};
  }
  FS_RETURN_IF_ERROR(learn(0, graph.backtest_log(), INT64_MIN));
  if (seeds) result.forward_test = seeds->Follow(fit);
  Describe(fit, bins, result);
  AllowForErrors(shares, result);
  KeepTodaysArcs(arcs, result.model);
  return result;
}

double CostOfFitting(const Graph& graph, size_t events, size_t pairs) {
  return (graph.num_arcs() + 8.0 * (events + pairs)) / 0x1p21;
}

size_t LearningBytes(const Graph& graph, size_t threads) {
  const bool has_spans = !graph.log().referrers.empty() || !graph.log().outsiders.empty() ||
                         graph.history() != ArcHistory();
  return (has_spans ? 80 : 36) * (graph.num_arcs() + graph.history().ended.size()) +
         160 * graph.log().size() + (260 + 48 * threads) * graph.num_nodes();
}

}  // namespace fairseed
