// Small pieces of text that every kind of reply shares.
#ifndef FAIRSEED_LIB_REPORT_PHRASES_H_
#define FAIRSEED_LIB_REPORT_PHRASES_H_

#include <string>

#include "fairseed/v1/campaign.pb.h"
#include "lib/campaign/objective_table.h"
#include "lib/report/document.h"

namespace fairseed {

// As in "1 person" and "1,200 people".
std::string People(int count);

// The worst group, the gap and the ratio are those of the groups that count toward fairness. Where
// other groups are reported beside those, their labels must say so: "group" then becomes "counted
// group", and " of counted groups" follows a measure.
std::string GroupNoun(const v1::Reach& reach);
std::string OfCountedGroups(const v1::Reach& reach);

std::string NameOf(const v1::GroupReach& group);
// For a sentence, as in `village “55”`.
std::string InProse(const std::string& attribute, const std::string& value);
inline std::string InProse(const v1::GroupReach& group) {
  return InProse(group.attribute(), group.value());
}
std::string NameOf(const v1::Contender& contender);
// What its import dropped or merged is said of a stored graph only `after_import`.
std::string DescribeGraph(const v1::Graph& graph, bool after_import = false);

// Lists the seeds under a heading, unless there are none or their ids have been concealed. Says
// whether it did.
bool AddSeeds(std::string heading, const google::protobuf::RepeatedPtrField<v1::Seed>& seeds,
              Document& document);

void AddNotes(const google::protobuf::RepeatedPtrField<std::string>& warnings, Document& document);

// One of the phrases for the reply's objective, which without groups is the total reach.
std::string ObjectivePhrase(const v1::FindFairSeedsResponse& reply,
                            std::string_view ObjectiveRow::* phrase);

// Whether to be reached is to adopt, as the people of a log did.
inline bool IsOfAdoptions(const v1::Assumptions& assumptions) {
  return assumptions.probability_source() == v1::PROBABILITY_SOURCE_LOG;
}

// Whether nothing at all is known of how far word spreads.
inline bool IsGuessed(const v1::Assumptions& assumptions) {
  return assumptions.probability_source() == v1::PROBABILITY_SOURCE_WEIGHTED_CASCADE;
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_PHRASES_H_
