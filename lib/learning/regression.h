// Poisson rates with categorical covariates and gamma random effects, fitted a step at a time.
//
// A unit, such as a person or an arc, has a count with the mean (its stratum's rate) x (its own
// factor) x (its exposure). The factors have mean 1, and their variance is called the dispersion.
// With them integrated out a count is negative binomial, and tells about the stratum's rate as a
// Poisson count would with the weight 1 / (1 + dispersion x its expected count).
//
// A count is a sum of the probabilities that single events were the unit's. The sum of their
// squares comes with it, as only pairs of different events tell of the dispersion.
#ifndef FAIRSEED_LIB_LEARNING_REGRESSION_H_
#define FAIRSEED_LIB_LEARNING_REGRESSION_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "lib/base/portable_math.h"
#include "lib/influence/pulls.h"

namespace fairseed {

// Of a factor about which the log says nothing yet: people and pairs then differ as much as
// exponential draws do.
inline constexpr double kTypicalDispersion = 1;
inline constexpr double kMostDispersion = 4;
inline constexpr double kTypicalEffectDispersion = 0.2;  // Of the levels of a covariate.

struct CountAndExposure {
  double count = 0;
  double exposure = 0;
  double squares = 0;

  void operator+=(const CountAndExposure& other) {
    count += other.count;
    exposure += other.exposure;
    squares += other.squares;
  }
  void AddEvent(double probability) {
    count += probability;
    squares += probability * probability;
  }
};

// Units, sorted into the combinations of their covariates' levels that occur.
class Strata {
 public:
  struct Covariate {
    size_t levels;
    std::vector<uint16_t> of_stratum;
  };

  explicit Strata(size_t units) : of_unit_(units) {}

  // `level` gives a unit's, below `levels`, on any thread. A covariate is left out if it is the
  // same for all units, or would make more than 32,768 strata.
  void Add(size_t levels, const std::function<size_t(size_t unit)>& level);

  size_t size() const { return size_; }
  size_t units() const { return of_unit_.size(); }
  uint16_t operator[](size_t unit) const { return of_unit_[unit]; }
  const std::vector<Covariate>& covariates() const { return covariates_; }

 private:
  size_t size_ = 1;
  std::vector<uint16_t> of_unit_;
  std::vector<Covariate> covariates_;
};

// The slope of the negative binomial likelihood in the logarithm of the dispersion.
struct DispersionSums {
  double score = 0;
  double information = 0;  // The sum of the units' squared scores.

  // `dispersion` is this unit's own, of which this `share` is the one that is being fitted.
  void Add(double count, double squares, double expected, double dispersion, double share = 1) {
    const double shrink = 1 - 1 / (1 + dispersion * expected);
    // -log(1 - shrink) - shrink.
    const double gain =
        shrink < 0.25 ? shrink * shrink * (0.5 + shrink * (1.0 / 3 + shrink * (0.25 + shrink / 4)))
                      : PortableLog(1 + dispersion * expected) - shrink;
    const double pairs = count * count - squares;
    const double repeats = pairs <= count ? pairs * dispersion / (2 + 2 * dispersion)
                                          : count * MeanRepeat(1 + pairs / count, dispersion);
    const double own = share * (gain / dispersion - count * shrink + repeats);
    score += own;
    information += own * own;
  }
  void operator+=(const DispersionSums& other) {
    score += other.score;
    information += other.information;
  }
  // Half of one of Newton's steps from `now`, under a prior that is centered on `typical`. It stays
  // below `most`: gamma factors with more dispersion are nearly all 0, and leave their mean to
  // units that have no data.
  double Step(double now, double typical, double most = kMostDispersion) const;

 private:
  // The mean over j < count of j d / (1 + j d).
  static double MeanRepeat(double count, double dispersion);
};

// A rate for each stratum: a level, times an effect for each covariate's level. A covariate's
// effects are shrunk toward 1, as far as their own dispersion says.
class LogLinear {
 public:
  // `strata` must outlive this. `level` is also the mean of a weak prior.
  LogLinear(const Strata& strata, double level);

  float operator[](size_t stratum) const { return rates_[stratum]; }

  // `sums` are the strata's weighted counts and exposures.
  void Step(std::span<const CountAndExposure> sums);
  // Changes only the ratios of the rates, and keeps the expected total.
  void StepRatios(std::span<const CountAndExposure> sums);

 private:
  struct Effects {
    std::vector<double> values;
    double dispersion;
  };

  CountAndExposure Total(std::span<const CountAndExposure> sums) const;
  void Scale(double factor);

  const Strata& strata_;
  const double prior_level_;
  double level_;
  std::vector<Effects> effects_;
  std::vector<double> rates_;
};

// A rate for each unit: its stratum's, times its own factor.
class RandomEffects {
 public:
  // `strata` must outlive this.
  RandomEffects(const Strata& strata, double level, double typical_dispersion = kTypicalDispersion);

  // The posterior mean.
  double operator[](size_t unit) const { return Prior(unit) * Seen(unit).Factor(dispersion_); }
  double Prior(size_t unit) const { return prior_[strata_[unit]]; }
  Tallied Seen(size_t unit) const {
    return Tallied{units_[unit].count, units_[unit].exposure}.Expecting(Prior(unit));
  }
  double Doubt(size_t unit) const { return Seen(unit).Doubt(dispersion_); }
  double dispersion() const { return dispersion_; }
  // The prior's mean over the units. Of several factors that are multiplied, only one can have a
  // level, and the others are divided by theirs.
  double level() const { return level_; }

  // Threads may call this for different units at once.
  void Observe(size_t unit, const CountAndExposure& seen) {
    units_[unit] = {static_cast<float>(seen.count), static_cast<float>(seen.exposure),
                    static_cast<float>(seen.squares)};
  }
  // Of the prior and the dispersion.
  void Step();
  // Of the prior alone, under this dispersion.
  void StepUnder(double dispersion);

 private:
  struct Unit {
    float count = 0;
    float exposure = 0;
    float squares = 0;
  };

  const Strata& strata_;
  LogLinear prior_;
  const double typical_dispersion_;
  double dispersion_;
  double level_;
  std::vector<Unit> units_;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_REGRESSION_H_
