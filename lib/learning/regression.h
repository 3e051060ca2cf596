// Poisson rates with categorical covariates and gamma random effects, as steps of a Gibbs sampler.
//
// A unit, such as a person or an arc, has a count with the mean (its stratum's rate) x (its own
// factor) x (its exposure). The factors have mean 1, and their variance is called the dispersion.
// With them integrated out a count is negative binomial, and tells about the stratum's rate as a
// Poisson count would with the weight 1 / (1 + dispersion x its expected count).
#ifndef FAIRSEED_LIB_LEARNING_REGRESSION_H_
#define FAIRSEED_LIB_LEARNING_REGRESSION_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "lib/base/portable_math.h"
#include "lib/base/random.h"

namespace fairseed {

// Of a factor about which the log says nothing yet: people and pairs then differ as much as
// exponential draws do.
inline constexpr double kTypicalDispersion = 1;
inline constexpr double kMostDispersion = 4;

struct CountAndExposure {
  double count = 0;
  double exposure = 0;
};

// Units, sorted into the combinations of their covariates' levels that occur.
class Strata {
 public:
  struct Covariate {
    size_t levels;
    std::vector<uint16_t> of_stratum;
  };

  explicit Strata(size_t units) : of_unit_(units) {}

  // `level` gives a unit's, below `levels`. A covariate is left out if it is the same for all
  // units, or would make more than 32,768 strata.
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

  // `dispersion` is this unit's own. A weighted count need not be whole.
  void Add(double count, double expected, double dispersion) {
    const double shrink = 1 - 1 / (1 + dispersion * expected);
    // -log(1 - shrink) - shrink.
    const double gain =
        shrink < 0.25 ? shrink * shrink * (0.5 + shrink * (1.0 / 3 + shrink * (0.25 + shrink / 4)))
                      : PortableLog(1 + dispersion * expected) - shrink;
    const double own =
        gain / dispersion - count * shrink + (count > 1 ? Repeats(count, dispersion) : 0);
    score += own;
    information += own * own;
  }
  void operator+=(const DispersionSums& other) {
    score += other.score;
    information += other.information;
  }
  // The next value of a chain that stands at `now`, under a prior that is centered on `typical`.
  // It stays below `most` times that: gamma factors with more dispersion are nearly all 0, and
  // leave their mean to units that have no data.
  double Draw(double now, double typical, double most, Random& random) const;

 private:
  // The sum over j < count of j d / (1 + j d).
  static double Repeats(double count, double dispersion);
};

// A rate for each stratum: a level, times an effect for each covariate's level. A covariate's
// effects are shrunk toward 1, as far as their own dispersion says.
class LogLinear {
 public:
  // Of several factors that are multiplied, only one can have a level of its own.
  enum class Level {
    kDrawn,  // Under a weak prior, whose mean is the first level.
    kFixed,
    // For a factor that is drawn from the same counts as the one with the level, and at once: only
    // the ratios of the rates change, and the expected total stays.
    kRelative,
  };

  // `strata` must outlive this.
  LogLinear(const Strata& strata, double level, Level kind);

  float operator[](size_t stratum) const { return rates_[stratum]; }

  // `sums` are the strata's weighted counts and exposures.
  void Draw(std::span<const CountAndExposure> sums, Random& random);

  // A relative level could drift away. This brings it back, and returns what the factor with the
  // level must be scaled by to keep their product.
  double Recenter();
  void Scale(double factor);

 private:
  struct Effects {
    std::vector<double> values;
    double dispersion;
  };

  const Strata& strata_;
  const Level kind_;
  const double prior_level_;
  double level_;
  std::vector<Effects> effects_;
  std::vector<double> rates_;
};

// A rate for each unit: its stratum's, times its own factor.
class RandomEffects {
 public:
  enum class Tail {
    kGamma,
    // Each factor is divided by a second gamma variable of about the same dispersion. That is close
    // to log-normal, and does not shrink the few outstanding units as hard. It takes twice as long.
    kHeavy,
  };

  struct Unit {
    float draw;  // From its posterior.
    float mean;  // Of its posterior.
    float count = 0;
    float exposure = 0;
  };

  // `strata` must outlive this.
  RandomEffects(const Strata& strata, double level, LogLinear::Level kind, Tail tail = Tail::kGamma,
                double typical_dispersion = kTypicalDispersion);

  const Unit& operator[](size_t unit) const { return units_[unit]; }
  double Prior(size_t unit) const { return prior_[strata_[unit]]; }
  double dispersion() const { return dispersion_; }
  // The posterior's variance over its squared mean.
  double Uncertainty(size_t unit) const { return 1 / (1 / dispersion_ + units_[unit].count); }

  // Threads may call these two for different units at once.
  void Observe(size_t unit, CountAndExposure seen) {
    units_[unit].count = seen.count;
    units_[unit].exposure = seen.exposure;
  }
  void DrawUnit(size_t unit, Random& random);
  // With the units' own factors integrated out, so those are to be drawn next.
  void DrawPrior(Random& random);
  // The prior, and then every unit.
  void Draw(uint64_t key);

  void Scale(double factor);

 private:
  double Divisor(size_t unit) const { return divisors_.empty() ? 1 : divisors_[unit]; }

  const Strata& strata_;
  LogLinear prior_;
  const double typical_dispersion_;
  double dispersion_;
  std::vector<Unit> units_;
  std::vector<float> divisors_;  // For Tail::kHeavy.
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_LEARNING_REGRESSION_H_
