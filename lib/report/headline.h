// A report's answer in a sentence or two. No group in the tables below it may contradict it, not
// even one that is reported only.
#ifndef FAIRSEED_LIB_REPORT_HEADLINE_H_
#define FAIRSEED_LIB_REPORT_HEADLINE_H_

#include <string>

#include "fairseed/v1/campaign.pb.h"
#include "lib/report/conceal.h"
#include "lib/report/describe.h"

namespace fairseed {

std::string Headline(const v1::FindFairSeedsResponse& reply, const Omissions& omissions);
std::string Headline(const v1::EvaluateSeedsResponse& reply, const Omissions& omissions);
std::string Headline(const v1::CompareMethodsResponse& reply, const Omissions& omissions);
std::string Headline(const v1::LearnInfluenceResponse& reply, const Omissions& omissions);

// For a terminal: the headline, if this kind of reply has one, and then the description.
template <typename Reply>
Document Summarize(const Reply& reply) {
  Document document = Describe(reply);
  if constexpr (requires { Headline(reply, Omissions{}); })
    document.emplace(document.begin(), Paragraph{Headline(reply, {})});
  return document;
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_HEADLINE_H_
