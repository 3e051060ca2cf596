// Keyed random numbers. Every draw is a pure function of (random seed, purpose, index), so work
// can be split over threads and machines in any way. The standard library's distributions and
// std::shuffle differ between implementations, and are not used.
#ifndef FAIRSEED_LIB_BASE_RANDOM_H_
#define FAIRSEED_LIB_BASE_RANDOM_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace fairseed {

inline constexpr uint64_t kDefaultRandomSeed = 1;

// Each use of randomness has a stream of its own. Changing a number changes results.
enum class Purpose : uint64_t {
  kGeneration = 1,
  kSelectionSamples = 2,
  kCertificate = 3,
  kSearch = 4,
  kClustering = 5,
  kRandomSeeds = 6,
  kTraining = 7,
  kPilot = 8,
  kCascades = 9,
  kReverseEstimate = 10,
  kEvaluation = 11,
  kTrials = 12,
  kDiversity = 13,
  kLearning = 14,
  kPlanting = 15,
  kUncertainty = 16,
  kCampaigns = 17,
};

inline constexpr uint64_t kGoldenGamma = 0x9e3779b97f4a7c15;

// The bijective finalizer of SplitMix64 (Steele, Lea and Flood 2014).
constexpr uint64_t Mix64(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// The key of item `index` under `key`. Keys nest: a stream, a group in it, a sample of that group.
constexpr uint64_t SubKey(uint64_t key, uint64_t index) {
  return Mix64(key + (index + 1) * kGoldenGamma);
}

constexpr uint64_t StreamKey(uint64_t random_seed, Purpose purpose) {
  return SubKey(Mix64(random_seed), static_cast<uint64_t>(purpose));
}

// A sequence of draws from one key. Not thread-safe; cheap to construct.
class Random {
 public:
  explicit constexpr Random(uint64_t key) : key_(key) {}
  constexpr Random(uint64_t random_seed, Purpose purpose) : key_(StreamKey(random_seed, purpose)) {}

  constexpr uint64_t Next() { return SubKey(key_, drawn_++); }

  // Uniform in [0, bound), to within bound / 2^64.
  constexpr uint64_t Below(uint64_t bound) {
    return static_cast<uint64_t>((static_cast<__uint128_t>(Next()) * bound) >> 64);
  }

  // Uniform in [0, 1).
  constexpr double Unit() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  template <typename T>
  void Shuffle(std::span<T> items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[Below(i)]);
  }

 private:
  uint64_t key_;
  uint64_t drawn_ = 0;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_RANDOM_H_
