#include "lib/learning/regression.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lib/base/huge_pages.h"
#include "lib/base/parallel.h"

namespace fairseed {
namespace {

constexpr size_t kMaxStrata = 1 << 15;

}  // namespace

void Strata::Add(size_t levels, const std::function<size_t(size_t unit)>& level) {
  std::vector<uint16_t> refined = HugeVector<uint16_t>(units());
  ParallelFor(units(), [&](size_t unit) { refined[unit] = level(unit); });
  constexpr uint16_t kUnused = 0xffff;
  std::vector<uint16_t> numbers(size_ * levels, kUnused);
  std::vector<uint32_t> cells;  // By new stratum: the old one times `levels`, plus the level.
  for (size_t unit = 0; unit < units(); ++unit) {
    const size_t cell = of_unit_[unit] * levels + refined[unit];
    if (numbers[cell] == kUnused) {
      if (cells.size() == kMaxStrata) return;
      numbers[cell] = cells.size();
      cells.push_back(cell);
    }
    refined[unit] = numbers[cell];
  }
  Covariate added{levels};
  for (const uint32_t cell : cells) added.of_stratum.push_back(cell % levels);
  if (std::ranges::adjacent_find(added.of_stratum, std::not_equal_to()) == added.of_stratum.end())
    return;
  for (Covariate& covariate : covariates_) {
    const std::vector<uint16_t> old = std::exchange(covariate.of_stratum, {});
    for (const uint32_t cell : cells) covariate.of_stratum.push_back(old[cell / levels]);
  }
  covariates_.push_back(std::move(added));
  of_unit_ = std::move(refined);
  size_ = cells.size();
}

double DispersionSums::MeanRepeat(double count, double dispersion) {
  constexpr int kExact = 8;  // The further terms are summed as an integral.
  const double shape = 1 / dispersion;
  double sum = 0;
  for (int j = 1; j < std::min<double>(count, kExact); ++j)
    sum += std::min(count - j, 1.0) * j / (shape + j);
  if (count > kExact)
    sum += count - kExact - shape * PortableLog((shape + count - 0.5) / (shape + kExact - 0.5));
  return sum / count;
}

// The prior of the logarithm is normal, with a variance of 2.
double DispersionSums::Step(double now, double typical, double most) const {
  const double step = (score - PortableLog(now / typical) / 2) / (information + 0.5) / 2;
  return std::min(now * PortableExp(std::clamp(step, -kLn2, kLn2)), most);
}

LogLinear::LogLinear(const Strata& strata, double level)
    : strata_(strata), prior_level_(level), level_(level), rates_(strata.size(), level) {
  for (const Strata::Covariate& covariate : strata.covariates())
    effects_.push_back({std::vector<double>(covariate.levels, 1), kTypicalEffectDispersion});
}

CountAndExposure LogLinear::Total(std::span<const CountAndExposure> sums) const {
  CountAndExposure all{0, 1e-30};
  for (size_t s = 0; s < sums.size(); ++s) all += {sums[s].count, sums[s].exposure * rates_[s]};
  return all;
}

void LogLinear::Scale(double factor) {
  level_ *= factor;
  for (double& rate : rates_) rate *= factor;
}

void LogLinear::Step(std::span<const CountAndExposure> sums) {
  constexpr double kLevelShape = 0.5;  // Jeffreys' prior has it.
  const CountAndExposure all = Total(sums);
  Scale((kLevelShape + all.count) / (kLevelShape * level_ / prior_level_ + all.exposure));
  for (size_t c = 0; c < effects_.size(); ++c) {
    auto& [values, dispersion] = effects_[c];
    const std::vector<uint16_t>& level_of = strata_.covariates()[c].of_stratum;
    std::vector<CountAndExposure> by_level(values.size());
    for (size_t s = 0; s < sums.size(); ++s) {
      rates_[s] /= values[level_of[s]];
      by_level[level_of[s]] += {sums[s].count, sums[s].exposure * rates_[s]};
    }
    DispersionSums spread;
    for (const CountAndExposure& seen : by_level)
      spread.Add(seen.count, seen.count, seen.exposure, dispersion);
    dispersion = spread.Step(dispersion, kTypicalEffectDispersion);
    // Other factors' covariates explain the same counts at the same time, so this goes half way.
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = std::sqrt(values[i] * (1 + dispersion * by_level[i].count) /
                            (1 + dispersion * by_level[i].exposure));
    }
    for (size_t s = 0; s < sums.size(); ++s) rates_[s] *= values[level_of[s]];
  }
}

void LogLinear::StepRatios(std::span<const CountAndExposure> sums) {
  const double before = Total(sums).exposure;
  Step(sums);
  Scale(before / Total(sums).exposure);
}

RandomEffects::RandomEffects(const Strata& strata, double level, double typical_dispersion)
    : strata_(strata),
      prior_(strata, level),
      typical_dispersion_(typical_dispersion),
      dispersion_(typical_dispersion),
      level_(level),
      units_(strata.units()) {}

void RandomEffects::StepUnder(double dispersion) {
  dispersion_ = dispersion;
  Step();
  dispersion_ = dispersion;
}

void RandomEffects::Step() {
  struct Sums {
    std::vector<CountAndExposure> strata;
    std::vector<uint32_t> units;
    DispersionSums spread;
  };
  const Sums zero{std::vector<CountAndExposure>(strata_.size()),
                  std::vector<uint32_t>(strata_.size())};
  std::vector<Sums> parts =
      ParallelParts(units_.size(), 1 << 15, zero, [&](size_t begin, size_t end, Sums& sums) {
        for (size_t i = begin; i < end; ++i) {
          const auto [count, exposure, squares] = units_[i];
          ++sums.units[strata_[i]];
          if (exposure == 0) continue;
          const double expected = Prior(i) * exposure;
          const double weight = 1 / (1 + dispersion_ * expected);
          sums.strata[strata_[i]] += {weight * count, weight * exposure};
          sums.spread.Add(count, squares, expected, dispersion_);
        }
      });
  Sums& all = parts[0];
  for (const Sums& part : std::span(parts).subspan(1)) {
    all.spread += part.spread;
    for (size_t s = 0; s < strata_.size(); ++s) {
      all.strata[s] += part.strata[s];
      all.units[s] += part.units[s];
    }
  }
  prior_.Step(all.strata);
  dispersion_ = all.spread.Step(dispersion_, typical_dispersion_);
  level_ = 0;
  for (size_t s = 0; s < strata_.size(); ++s)
    level_ += 1.0 * all.units[s] * prior_[s] / units_.size();
}

}  // namespace fairseed
