// A server with a planted log, and campaigns that then happen by the truth.
#ifndef FAIRSEED_TESTS_SERVICES_CAMPAIGN_WORLD_H_
#define FAIRSEED_TESTS_SERVICES_CAMPAIGN_WORLD_H_

#include <cmath>
#include <queue>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/io/export.h"
#include "tests/learning/world.h"
#include "tests/services/fixture.h"

namespace fairseed {

inline constexpr double kHourSeconds = 3600;
inline constexpr double kDaySeconds = 24 * kHourSeconds;

struct Happened {
  double seconds;  // After the seeds were told.
  NodeId person;
  NodeId source;  // They themselves, if no one brought them in.
  bool by_seeds;

  auto operator<=>(const Happened&) const = default;
};

// A textbook simulation in order of time, from the adoptions that no one brings about.
template <typename Delay>
std::vector<Happened> Spread(const Graph& graph, std::span<const float> probabilities,
                             double virality, const std::vector<Happened>& first,
                             std::mt19937_64& random, const Delay& delay) {
  std::priority_queue offers(first.begin(), first.end(), std::greater<Happened>());
  std::vector<bool> has(graph.num_nodes());
  std::vector<Happened> all;
  while (!offers.empty()) {
    const Happened next = offers.top();
    offers.pop();
    if (has[next.person]) continue;
    has[next.person] = true;
    all.push_back(next);
    for (ArcId arc = graph.out().offsets[next.person]; arc < graph.out().offsets[next.person + 1];
         ++arc) {
      if (std::uniform_real_distribution()(random) < virality * probabilities[arc])
        offers.push(
            {next.seconds + delay(), graph.out().neighbors[arc], next.person, next.by_seeds});
    }
  }
  return all;
}

inline std::vector<Happened> Told(std::span<const NodeId> seeds) {
  std::vector<Happened> told;
  for (const NodeId seed : seeds) told.push_back({0, seed, seed, true});
  return told;
}

class CampaignWorld : public ServiceTest {
 protected:
  static constexpr int64_t kLaunch = 1'767'225'600;  // When the planted log ends.
  static constexpr char kSubject[] = "graph: 'graphs/g' group_attributes: 'group' ";

  // The node table has the column `fee`, from 1 to 5.
  void Plant(const PlantOptions& planted, int64_t people) {
    options = planted;
    world.emplace(options, people);
    const Graph& graph = world->truth;
    std::string nodes = "id,group,fee\n";
    const Attribute& group = graph.attributes()[0];
    for (NodeId node = 0; node < graph.num_nodes(); ++node)
      absl::StrAppend(&nodes, graph.ids()[node], ",", group.values[group.codes[node]], ",",
                      1 + node % 5, "\n");
    std::string edges = "source,target\n";
    for (NodeId node = 0; node < graph.num_nodes(); ++node) {
      for (const NodeId target : graph.out()[node])
        absl::StrAppend(&edges, graph.ids()[node], ",", graph.ids()[target], "\n");
    }
    CHECK_OK(Upload("graphs/g", edges, nodes, EventsCsv(graph, world->planted.log)));
  }

  auto Find(const std::string& fields) { return Call(&Stub::FindFairSeeds, kSubject + fields); }

  template <typename Result>
  std::vector<NodeId> SeedsOf(const Result& plan) const {
    std::vector<NodeId> seeds;
    for (const std::string& id : Ids(plan)) seeds.push_back(*world->truth.ids().Find(id));
    return seeds;
  }

  // An item's factor, as the planted ones have it.
  double DrawVirality() {
    return std::lognormal_distribution(-options.virality * options.virality / 2,
                                       options.virality + 1e-9)(random);
  }

  // With this many other people, who take it up by themselves within ten days.
  std::vector<Happened> Launch(std::span<const NodeId> seeds, double virality = 1, int others = 0) {
    std::vector<Happened> first = Told(seeds);
    for (; others > 0; --others) {
      const auto person = static_cast<NodeId>(random() % world->truth.num_nodes());
      first.push_back(
          {std::uniform_real_distribution(1.0, 10 * kDaySeconds)(random), person, person, false});
    }
    return Spread(world->truth, world->planted.probabilities, virality, first, random, [&] {
      return options.delay_hours * kHourSeconds * std::lognormal_distribution()(random);
    });
  }

  enum class Known { kIds, kTimes, kReferrers };

  // As the repeated field `name`, in text format. Seconds that are NaN give no time.
  std::string Rows(std::string_view name, const std::vector<Happened>& all, Known known,
                   double until = INFINITY) const {
    std::string text;
    for (const auto& [seconds, person, source, by_seeds] : all) {
      if (seconds > until) break;
      absl::StrAppend(&text, name, " { id: '", world->truth.ids()[person], "' ");
      if (known != Known::kIds && !std::isnan(seconds))
        absl::StrAppend(&text, "time { seconds: ", kLaunch + std::llround(seconds), " } ");
      if (known == Known::kReferrers && source != person)
        absl::StrAppend(&text, "referrer: '", world->truth.ids()[source], "' ");
      text += "} ";
    }
    return text;
  }

  double PeopleOf(double fraction) const { return fraction * world->truth.num_nodes(); }

  PlantOptions options;
  std::optional<World> world;
  std::mt19937_64 random{7};  // NOLINT(bugprone-random-generator-seed): tests must repeat.
};

}  // namespace fairseed

#endif  // FAIRSEED_TESTS_SERVICES_CAMPAIGN_WORLD_H_
