#include "lib/report/repeats.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace fairseed {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Statistics = v1::CompareMethodsResponse::Statistics;

Statistics StatisticsOf(const std::vector<double>& values) {
  Statistics result;
  const auto [least, most] = std::ranges::minmax(values);
  const double mean =
      std::clamp(std::reduce(values.begin(), values.end()) / values.size(), least, most);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  result.set_mean(mean);
  result.set_deviation(values.size() < 2 ? 0 : std::sqrt(squares / (values.size() - 1)));
  result.set_least(least);
  result.set_most(most);
  return result;
}

// Sets each score of `summary`, which has the runs' shape, to its statistic over them.
void CombineScores(const std::vector<const Message*>& runs, double (Statistics::*statistic)() const,
                   Message& summary) {
  const auto& fields = *summary.GetReflection();
  for (int f = 0; f < summary.GetDescriptor()->field_count(); ++f) {
    const FieldDescriptor* field = summary.GetDescriptor()->field(f);
    const bool nested = field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE;
    const bool repeated = field->is_repeated();
    const bool score = field->cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE &&
                       field->name() != "training_share" && field->name() != "value";
    const int count =
        repeated ? fields.FieldSize(summary, field) : !nested || fields.HasField(summary, field);
    for (int i = 0; i < count && (nested || score); ++i) {
      std::vector<const Message*> parts;
      std::vector<double> values;
      for (const Message* run : runs) {
        if (nested) {
          parts.push_back(repeated ? &fields.GetRepeatedMessage(*run, field, i)
                                   : &fields.GetMessage(*run, field));
        } else {
          values.push_back(repeated ? fields.GetRepeatedDouble(*run, field, i)
                                    : fields.GetDouble(*run, field));
        }
      }
      if (nested) {
        CombineScores(parts, statistic,
                      repeated ? *fields.MutableRepeatedMessage(&summary, field, i)
                               : *fields.MutableMessage(&summary, field));
      } else if (const double value = (StatisticsOf(values).*statistic)(); repeated) {
        fields.SetRepeatedDouble(&summary, field, i, value);
      } else {
        fields.SetDouble(&summary, field, value);
      }
    }
  }
}

}  // namespace

void SetSpreads(v1::CompareMethodsResponse::Curve& curve) {
  curve.clear_spreads();
  for (int i = 0; i < curve.points_size() && !curve.further_runs().empty(); ++i) {
    const auto over_runs = [&](const auto& figure) {
      std::vector<double> values = {figure(curve.points(i).reach())};
      for (const auto& run : curve.further_runs()) values.push_back(figure(run.points(i).reach()));
      return StatisticsOf(values);
    };
    v1::CompareMethodsResponse::Spread& spread = *curve.add_spreads();
    *spread.mutable_total() = over_runs([](auto& reach) { return reach.total().fraction(); });
    if (curve.points(i).reach().groups().empty()) continue;
    *spread.mutable_worst_group() =
        over_runs([](auto& reach) { return reach.worst_group().fraction(); });
    *spread.mutable_gap() = over_runs([](auto& reach) { return reach.gap().fraction(); });
  }
}

void SummarizeRuns(v1::EvaluateEmbeddingResponse::Result& result) {
  std::vector<const Message*> runs;
  for (const v1::EmbeddingScores& run : result.runs()) runs.push_back(&run);
  CombineScores(runs, &Statistics::mean, *result.mutable_mean() = result.runs(0));
  if (runs.size() > 1)
    CombineScores(runs, &Statistics::deviation, *result.mutable_deviation() = result.runs(0));
}

}  // namespace fairseed
