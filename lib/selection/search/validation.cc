#include "lib/selection/search/validation.h"

#include <algorithm>
#include <cmath>

#include "lib/base/portable_math.h"

namespace fairseed {

namespace {

// The hits among these samples. Past a reach of a half their variance falls, and each counts for
// more.
double Worth(double reach, double samples) {
  return reach * samples * std::max(1.0, 0.5 / (1 - reach + 3 / (samples + 1)));
}

}  // namespace

// With h hits, a reach has a relative standard error of 1 / sqrt(h), so an error e takes 1 / e^2
// hits: 0.6% takes about 27,000, 0.75% 18,000, 1.1% 8,000 and 1.8% 3,000.
double HitsNeeded(const Judge& judge, Effort effort) {
  if (effort == Effort::kQuick) return 3000;
  // The worst of n errors grows with sqrt(ln n).
  const double groups = judge.steering().size();
  return groups == 1 ? 27'000 : 18'000 * std::max(PortableLog(groups) / PortableLog(4), 1.0);
}

// 4,000 hits give an error of 1.6%, and 1,500 one of 2.6%. A seed serves many groups at once, so
// their errors average out in the choice.
double FewestHits(const Judge& judge, Effort effort, double times_costly) {
  const double for_one = std::clamp(8000 / times_costly, 1500.0, 4000.0);
  return std::min(HitsNeeded(judge, effort),
                  std::clamp(30'000.0 / judge.steering().size(), 500.0, for_one));
}

// About three standard errors, so that noise alone seldom fails it. Many seeds have hits to spare
// and fit much noise, so there less is allowed, to give up no more than for few.
double ShortfallAllowed(double hits, Effort effort) {
  const double noise = 3 / std::sqrt(hits + 1);
  return effort == Effort::kQuick ? std::clamp(noise, 0.035, 0.055)
                                  : std::clamp(noise, 0.017, 0.022);
}

Validation Validate(const SamplePool& pool, const Judge& judge, std::vector<double> promised,
                    const std::vector<Hits>& fresh) {
  Validation result{.reach = promised};
  for (size_t g = 0; g < fresh.size(); ++g) {
    if (fresh[g].samples > 0) result.reach[g] = fresh[g].share();
  }
  const auto shortfall = [](double kept, double all) { return all > 0 ? 1 - kept / all : 0; };
  result.optimism = std::max(shortfall(judge.Total(result.reach), judge.Total(promised)), 0.0);

  const Goal& goal = judge.goal();
  const auto independent = [&](size_t g) { return fresh[g].samples / pool.dispersion(g); };
  const double samples = independent(std::ranges::min(judge.steering(), {}, independent));
  // Where no seed reaches anyone there is nothing to confirm, once many samples have shown it.
  result.hits =
      judge.Total(promised) > 0 ? Worth(judge.Total(result.reach), samples) : samples / 64;
  std::vector<double> kept = result.reach;
  for (const size_t g : judge.steering()) {
    const bool matters = goal.kind != Goal::Kind::kReach || !goal.bands.empty() ||
                         (!goal.floors.empty() && goal.floors[g] > 0);
    if (!matters) continue;
    const double before = pool.reached_before()[g];
    if (std::max(promised[g], kept[g]) <= (before > 0 ? before + 1.0 / fresh[g].samples : 0)) {
      promised[g] = kept[g] = 1;  // Out of reach, and so no test of the others.
    } else {
      result.hits = std::min(result.hits, Worth(fresh[g].share(), independent(g)));
    }
  }
  // In a second wave, only what the seeds add can tell them apart.
  const double added =
      std::max(shortfall(judge.Total(pool.reached_before()), judge.Total(result.reach)), 1.0 / 16);
  const double scale = pool.rules().reached.empty() ? 1 : added;
  result.hits *= scale;
  result.shortfall = shortfall(judge.Value(kept), judge.Value(promised)) / scale;
  return result;
}

}  // namespace fairseed
