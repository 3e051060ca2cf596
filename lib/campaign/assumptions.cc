#include "lib/campaign/assumptions.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "lib/base/text.h"

namespace fairseed {
namespace {

std::string_view DescribeDirection(v1::Direction direction) {
  switch (direction) {
    case v1::DIRECTION_INFLUENCES:
      return "Each edge's source influences its target.";
    case v1::DIRECTION_FOLLOWS:
      return "Each edge's source follows its target, and is influenced by them.";
    case v1::DIRECTION_ASSUME_UNDIRECTED:
      return "Edges are assumed to be undirected, as no direction was given.";
    default:
      return "Edges are undirected.";
  }
}

}  // namespace

v1::Assumptions DescribeAssumptions(const v1::Graph& graph, const Campaign& campaign) {
  const v1::DiffusionOptions& diffusion = campaign.scenario.diffusion();
  std::string more;
  if (!diffusion.topics().empty()) {
    absl::StrAppend(&more, " Each is scaled by how well the edge's topics match the campaign's",
                    campaign.topic_training ? "; blank topics are predicted by ELAINE." : ".");
  }
  if (campaign.learning && diffusion.model() == v1::DIFFUSION_MODEL_LINEAR_THRESHOLD)
    absl::StrAppend(&more, " Weights into one person that sum above 1 are scaled down.");
  const auto has_column = [&](std::string_view name) {
    return std::ranges::count(graph.edge_columns(), name) > 0;
  };
  if (campaign.learning && (has_column(kProbabilityColumn) || has_column(kSharesColumn)))
    absl::StrAppend(&more, " The edge table's own probabilities or counts are not used.");
  if (graph.has_log() && !campaign.learning)
    absl::StrAppend(&more, " The graph's log is not used.");
  absl::StrAppend(&more, " ", DescribeDirection(graph.direction()));
  if (!campaign.first_wave.empty()) {
    absl::StrAppend(
        &more,
        " People who have heard already count as reached, and the recent ones still pass it on.");
  } else if (!campaign.reached.empty()) {
    absl::StrAppend(&more, " People who have heard already count as reached, and pass nothing on.");
  }
  if (diffusion.has_within())
    absl::StrAppend(&more, " Only those who are reached within ",
                    diffusion.within().seconds() / 3600.0, " hours count.");
  if (diffusion.has_max_hops())
    absl::StrAppend(&more, " The deadline in hops is ", diffusion.max_hops(), ".");
  if (diffusion.has_acceptance())
    absl::StrAppend(&more, " A seed accepts with probability ", diffusion.acceptance(), ".");
  if (diffusion.has_acceptance_attribute()) {
    absl::StrAppend(&more, " A seed accepts with the probability in ",
                    Quoted(diffusion.acceptance_attribute()), ".");
  }
  v1::Assumptions assumptions;
  const auto set = [&](v1::ProbabilitySource kind, bool measured, std::string_view origin) {
    const bool threshold = diffusion.model() == v1::DIFFUSION_MODEL_LINEAR_THRESHOLD;
    assumptions.set_model(diffusion.model());
    assumptions.set_probability_source(kind);
    assumptions.set_probabilities_measured(measured);
    assumptions.set_summary(absl::StrCat(threshold ? "Linear threshold" : "Independent cascade",
                                         " with ", measured ? "measured " : "assumed ",
                                         threshold ? "weights: " : "probabilities: ", origin, ".",
                                         more));
  };
  switch (campaign.probability_source) {
    case ProbabilitySource::kUniform:
      set(v1::PROBABILITY_SOURCE_REQUEST, false,
          absl::StrCat(diffusion.probability(), " on every edge"));
      break;
    case ProbabilitySource::kViralCoefficient:
      set(v1::PROBABILITY_SOURCE_VIRAL_COEFFICIENT, false,
          absl::StrCat("weighted cascade, scaled so that an adopter brings in ",
                       diffusion.viral_coefficient(), " more"));
      break;
    case ProbabilitySource::kLog:
      set(v1::PROBABILITY_SOURCE_LOG, true,
          absl::StrCat("learned from the graph's log as of its end, for its average item",
                       diffusion.category().empty()
                           ? ""
                           : " of the category " + Quoted(diffusion.category())));
      break;
    case ProbabilitySource::kColumn:
      set(v1::PROBABILITY_SOURCE_COLUMN, true, "the edge table's column of them");
      break;
    case ProbabilitySource::kShares:
      set(v1::PROBABILITY_SOURCE_SHARES, true,
          "each edge's shares over its exposures, smoothed. An exposure is each time that the "
          "edge's source took something up before its target had, whether or not they passed it "
          "on. Counts of invitations sent leave out the times when none was, and overstate reach");
      break;
    case ProbabilitySource::kWeightedCascade:
      set(v1::PROBABILITY_SOURCE_WEIGHTED_CASCADE, false, "weighted cascade, 1 / in-degree");
      break;
  }
  return assumptions;
}

}  // namespace fairseed
