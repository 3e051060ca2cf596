// Charts as HTML with inline SVG. Every piece of text that is passed in is escaped.
#ifndef FAIRSEED_LIB_REPORT_CHARTS_H_
#define FAIRSEED_LIB_REPORT_CHARTS_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fairseed {

// `text` for an element's content or a quoted attribute.
std::string EscapeHtml(std::string_view text);

struct Series {
  std::string name;
  std::vector<std::pair<double, double>> points;
};

struct Chart {
  std::string title;
  std::string x_label;  // If empty, the chart is a scatter without axes.
  std::string y_label;
  std::vector<Series> series;
  std::vector<std::string> x_names;  // If there are any, x is an index into them.
};

// Empty if the chart has no points.
std::string Draw(const Chart& chart);

struct Bar {
  double value;
  double low;
  double high;
};

struct BarRow {
  std::string label;
  std::vector<Bar> bars;  // One for each name.
};

// Fractions, shown in percent with their intervals. Where they are many, each row has one bar, and
// dots for the rest.
std::string DrawBars(const std::vector<std::string>& names, const std::vector<BarRow>& rows);

// A square table of figures, each shaded by its size.
std::string DrawHeatmap(std::string_view caption, const std::vector<std::string>& names,
                        const std::vector<std::vector<double>>& rows);

// The style sheet that these need.
std::string_view ChartStyle();

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_CHARTS_H_
