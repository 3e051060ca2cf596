// The report's figures, as HTML.
#ifndef FAIRSEED_LIB_REPORT_HTML_FIGURES_H_
#define FAIRSEED_LIB_REPORT_HTML_FIGURES_H_

#include <string>
#include <vector>

#include "fairseed/v1/campaign.pb.h"
#include "lib/report/html.h"
#include "lib/report/phrases.h"
#include "lib/report/reach_layout.h"

namespace fairseed {

std::string ReachFigure(const std::vector<PlanColumn>& columns, const v1::Assumptions& assumptions);

std::string FrontierFigure(const v1::FindFairSeedsResponse& reply);

// As Figures 3 to 5 of Khajehnejad et al. 2020. With several runs, the curves are their means.
std::string ComparisonFigures(const v1::CompareMethodsResponse& reply);

// A chart for each table of scores that makes a curve.
std::string ScoreFigures(const v1::EvaluateEmbeddingResponse& reply);

std::string CalibrationFigure(const v1::Backtest& backtest);

// A table for each attribute of up to 40 groups. It takes their sways out of the reply, whose text
// would repeat them.
std::string TakeSwayFigures(v1::LearnInfluenceResponse& reply);

// The losses, and the embedding by group as in that paper's Figure 2.
std::string TrainingFigures(const TrainingRecord& training, const Discretion& discretion);

// Empty unless the reach has a curve.
std::string TimeFigure(const v1::Reach& reach);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_HTML_FIGURES_H_
