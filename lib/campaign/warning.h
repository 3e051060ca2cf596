// What a reader of a result should know. A warning is a kind with fields, and never only a
// sentence, so that a report can decide what to show. lib/report/warning_text.h has the sentences.
#ifndef FAIRSEED_LIB_CAMPAIGN_WARNING_H_
#define FAIRSEED_LIB_CAMPAIGN_WARNING_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "fairseed/v1/graph.pb.h"
#include "fairseed/v1/reach.pb.h"

namespace fairseed {

struct Warning {
  // Each with the fields that it uses.
  enum class Kind {
    kImportNote,           // text: the importer's own words, which can quote the files.
    kOnlyInNodes,          // count, ids: people who have no edges.
    kOnlyInEdges,          // count, ids: people who have no attributes.
    kPooledGroup,          // group
    kTinyGroup,            // group: too small to steer, even after pooling.
    kUnreachedGroup,       // group
    kUnknownsTrail,        // group, total: the audience.
    kMoreGroupsThanSeeds,  // count: the groups; total: the seeds.
    kNotEveryGroupReached,
    kOptionsIgnored,   // text: the method.
    kSelectionCapped,  // text: the method.
    kSimulationCapped,
    kTimeLimited,
    kShortFrontier,  // count: the distinct points; total: those asked for.
    kCoarseTimes,
    kLogAgainstDirection,  // count, total: the pairs of adoptions against one-way edges, and along.
    kBacktestMissed,       // count, total: the predicted adoptions, and the actual ones.
    kRepeatedSeeds,        // count: the distinct seeds; total: those listed.
    kSeedsReachedBefore,   // count: those of the caller's seeds who have heard already.
    kSeedsNotListed,       // count: the seeds who are in an outcome; total: all.
    kUnknownIds,           // text: the list; count: its ids that the graph lacks.
    kUnknownValues,        // text: a filter's attribute; count: its values that no one has.
    kNoCritics,            // text: a fair method, whose embedding had no critic.
    kLinksMayBeSeen,       // An uploaded embedding was scored on links.
    kMissingVectors,       // count: the people whom an uploaded embedding lacks.
  };

  Kind kind;
  std::string text;
  v1::GroupReach group;
  int64_t count = 0;
  int64_t total = 0;
  std::vector<std::string> ids;  // A few examples.
};

// As replies give it. A released code never changes.
std::string_view CodeOf(Warning::Kind kind);

// Whether a warning with this code is one of AddImportWarnings'.
bool IsAboutImport(std::string_view code);

// About the graph's import, about how the groups were formed, and about how they were reached.
void AddImportWarnings(const v1::Graph& graph, std::vector<Warning>& warnings);
void AddUnknownIds(std::string list, int64_t count, std::vector<Warning>& warnings);  // If above 0.
void AddGroupWarnings(const v1::Reach& reach, std::vector<Warning>& warnings);
void AddReachWarnings(const v1::Reach& reach, std::vector<Warning>& warnings);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_WARNING_H_
