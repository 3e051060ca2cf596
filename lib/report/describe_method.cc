#include "lib/report/describe_method.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/campaign/enum_names.h"
#include "lib/report/number_format.h"
#include "lib/report/phrases.h"

namespace fairseed {
namespace {

template <typename Reply>
Document DescribeModel(const Reply& reply, const v1::AudienceOptions& audience) {
  const bool threshold = reply.assumptions().model() == v1::DIFFUSION_MODEL_LINEAR_THRESHOLD;
  std::string text = absl::StrCat(
      "Reach comes from simulating word of mouth on a graph, whose edges are the ties between "
      "people. In the ",
      threshold
          ? "linear threshold model, a person follows once enough of those who influence them have."
          : "independent cascade model, a person who hears gets one try at each of their "
            "followers.",
      " The settings: ", reply.assumptions().summary(), " ", DescribeGraph(reply.graph()));
  if (!audience.value_attribute().empty())
    absl::StrAppend(&text, " Reach is weighted by \"", audience.value_attribute(), "\".");
  return {Heading{"Method"}, Paragraph{text}};
}

std::string DescribeCertificate(const v1::FindFairSeedsResponse& reply) {
  const std::string claim = ObjectivePhrase(reply, &ObjectiveRow::verb);
  const v1::Certificate& certificate = reply.certificate();
  return absl::StrFormat(
      "With %.0f%% confidence, no allowed seeds %s more than %s%%; these achieve at least %.0f%% "
      "of that bound.",
      100 * certificate.confidence(), claim, PercentRoundedUp(certificate.bound()),
      std::floor(100 * certificate.ratio()));
}

// What could make one real campaign's gap differ from the expected one.
template <typename Reply>
void AddGapRisks(const Reply& reply, Document& document) {
  if (!reply.reach().has_cascade_gap()) return;
  const v1::Reach::Spread& gap = reply.reach().cascade_gap();
  std::string text =
      absl::StrCat("In nine single campaigns out of ten, the gap", OfCountedGroups(reply.reach()),
                   " is between ", Percent(gap.low()), " and ", Percent(gap.high()), " points.");
  if (reply.reach_at_half().groups_size() > 1) {
    absl::StrAppend(&text, " At half the assumed probabilities, the expected gap is ",
                    Percent(reply.reach_at_half().gap().fraction()), " points.");
  }
  document.emplace_back(Paragraph{text});
}

}  // namespace

Document DescribeMethod(const v1::FindFairSeedsResponse& reply) {
  Document document = DescribeModel(reply, reply.request().audience());
  const v1::FindFairSeedsRequest& request = reply.request();
  std::string text = "The seeds were chosen by the method " + EnumName(request.method());
  if (request.objective() != v1::OBJECTIVE_UNSPECIFIED)
    absl::StrAppend(&text, ", for the objective ", EnumName(request.objective()));
  if (request.objective() == v1::OBJECTIVE_MAXIMIN) text += ": the most reach for the worst group";
  text += ".";
  if (request.method() != v1::METHOD_GREEDY)
    text += " The plan that ignores groups is that of the method greedy.";
  if (reply.has_certificate()) {
    absl::StrAppend(&text, " ", DescribeCertificate(reply));
    if (request.has_previous())
      text += " The bound is for any seeds, however far from the previous ones.";
  }
  if (reply.reach().total().has_credible_interval())
    text += " The bound and the comparisons between plans take the learned probabilities as exact.";
  document.emplace_back(Paragraph{text});
  AddGapRisks(reply, document);
  return document;
}

Document DescribeMethod(const v1::EvaluateSeedsResponse& reply) {
  Document document = DescribeModel(reply, reply.request().audience());
  AddGapRisks(reply, document);
  return document;
}

Document DescribeMethod(const v1::CompareMethodsResponse& reply) {
  return DescribeModel(reply, reply.request().campaign().audience());
}

Document DescribeMethod(const v1::ReviewCampaignResponse& reply) {
  return DescribeModel(reply, reply.request().campaign().audience());
}

}  // namespace fairseed
