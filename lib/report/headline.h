// A report's answer in a sentence or two. No group in the tables below it may contradict it, not
// even one that is reported only.
#ifndef FAIRSEED_LIB_REPORT_HEADLINE_H_
#define FAIRSEED_LIB_REPORT_HEADLINE_H_

#include <algorithm>
#include <iterator>
#include <string>

#include "fairseed/v1/campaign.pb.h"
#include "fairseed/v1/review.pb.h"
#include "lib/report/conceal.h"
#include "lib/report/describe.h"
#include "lib/report/describe_method.h"

namespace fairseed {

std::string Headline(const v1::FindFairSeedsResponse& reply, const Omissions& omissions);
std::string Headline(const v1::EvaluateSeedsResponse& reply, const Omissions& omissions);
std::string Headline(const v1::CompareMethodsResponse& reply, const Omissions& omissions);
std::string Headline(const v1::ReviewCampaignResponse& reply, const Omissions& omissions);
std::string Headline(const v1::LearnInfluenceResponse& reply, const Omissions& omissions);

// For a terminal: the headline, if this kind of reply has one, the description, and the method.
template <typename Reply>
Document Summarize(const Reply& reply) {
  Document document = Describe(reply);
  if constexpr (requires { Headline(reply, Omissions{}); })
    document.emplace(document.begin(), Paragraph{Headline(reply, {})});
  if constexpr (requires { DescribeMethod(reply); })
    std::ranges::move(DescribeMethod(reply), std::back_inserter(document));
  return document;
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_HEADLINE_H_
