#include "lib/report/charts.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "lib/base/text.h"
#include "lib/report/number_format.h"

namespace fairseed {
namespace {

// The first seven are Okabe and Ito's, which people with color blindness can tell apart.
std::string Color(size_t series) {
  constexpr std::array kColors = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                  "#56b4e9", "#d55e00", "#333333"};
  if (series < kColors.size()) return kColors[series];
  return absl::StrFormat("hsl(%d,60%%,%d%%)", series * 137 % 360, series % 2 == 0 ? 32 : 66);
}

std::string Legend(const std::vector<std::string>& names) {
  std::string html = R"(<div class="legend">)";
  for (size_t i = 0; i < names.size(); ++i) {
    absl::StrAppendFormat(&html, R"(<span><i style="background:%s"></i>%s</span>)", Color(i),
                          EscapeHtml(names[i]));
  }
  return html + "</div>";
}

// From round numbers around some values to coordinates.
class Axis {
 public:
  Axis(const std::vector<double>& values, double from, double to) : from_(from), to_(to) {
    const auto [least, most] = std::ranges::minmax(values);
    double range = most - least;
    // Values that all but coincide get the axis of a single one, whose labels are short.
    if (range <= std::abs(most) * 1e-3) range = most == 0 ? 1 : std::abs(most);
    const double power = std::pow(10, std::floor(std::log10(range / 5)));
    for (const int factor : {10, 5, 2}) {
      if (range / (factor * power) <= 6) step_ = factor * power;
    }
    low_ = std::floor(least / step_) * step_;
    steps_ = std::max(1, static_cast<int>(std::ceil((most - low_) / step_ - 1e-9)));
  }

  double operator()(double value) const {
    return from_ + (to_ - from_) * (value - low_) / (steps_ * step_);
  }

  std::vector<double> Ticks() const {
    std::vector<double> ticks(steps_ + 1);
    for (int i = 0; i <= steps_; ++i) ticks[i] = std::round(low_ / step_ + i) * step_ + 0.0;
    return ticks;
  }

  // With as many decimals as tell one tick from the next.
  std::string Label(double tick) const {
    const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step_) - 1e-9)));
    return absl::StrFormat("%.*f", decimals, tick);
  }

  // Of its longest label, in the chart's units.
  double LabelWidth() const {
    constexpr double kDigitWidth = 7;
    size_t longest = 0;
    for (const double tick : Ticks()) longest = std::max(longest, Label(tick).size());
    return kDigitWidth * longest;
  }

  double from() const { return from_; }
  double to() const { return to_; }

 private:
  double from_;
  double to_;
  double low_ = 0;
  double step_ = 1;
  int steps_ = 1;
};

std::string DrawAxes(const Chart& chart, const Axis& across, const Axis& up) {
  std::string svg;
  for (const double tick : up.Ticks()) {
    absl::StrAppendFormat(
        &svg,
        R"(<line x1="%2$.1f" x2="%3$.1f" y1="%1$.1f" y2="%1$.1f"/><text x="%2$.1f" y="%1$.1f" dx="-5" dy="4" text-anchor="end">%4$s</text>)",
        up(tick), across.from(), across.to(), up.Label(tick));
  }
  const auto label = [&](double x, const std::string& text) {
    absl::StrAppendFormat(&svg, R"(<text x="%.1f" y="224" text-anchor="middle">%s</text>)",
                          across(x), EscapeHtml(text));
  };
  const std::vector<double> ticks = across.Ticks();
  const bool crowded = across.LabelWidth() > across(ticks[1]) - across(ticks[0]);
  for (size_t i = 0; chart.x_names.empty() && i < ticks.size(); i += crowded ? 2 : 1)
    label(ticks[i], across.Label(ticks[i]));
  for (size_t i = 0; i < chart.x_names.size(); ++i) label(i, chart.x_names[i]);
  absl::StrAppendFormat(
      &svg,
      R"svg(<text x="199" y="243" text-anchor="middle">%s</text><text transform="translate(10 108) rotate(-90)" text-anchor="middle">%s</text>)svg",
      EscapeHtml(chart.x_label), EscapeHtml(chart.y_label));
  return svg;
}

}  // namespace

std::string EscapeHtml(std::string_view text) {
  return absl::StrReplaceAll(
      Printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string Draw(const Chart& chart) {
  std::vector<double> xs;
  std::vector<double> ys;
  std::vector<std::string> names;
  for (const Series& series : chart.series) {
    names.push_back(series.name);
    for (const auto& [x, y] : series.points) {
      xs.push_back(x);
      ys.push_back(y);
    }
  }
  if (xs.empty()) return "";
  const bool scatter = chart.x_label.empty();
  const Axis up(ys, scatter ? 244 : 208, 8);
  // Long labels take room from the plot: those of `up` on its left, and half of the last on its
  // right.
  const double left = std::max(50.0, 22 + up.LabelWidth());
  const double right = std::min(348.0, 360 - Axis(xs, 0, 1).LabelWidth() / 2);
  const Axis across(xs, scatter ? 6 : left, scatter ? 348 : right);
  std::string svg = scatter ? "" : DrawAxes(chart, across, up);
  for (size_t i = 0; i < chart.series.size(); ++i) {
    std::string line;
    std::string dots;
    for (const auto& [x, y] : chart.series[i].points) {
      absl::StrAppendFormat(&line, "%.1f,%.1f ", across(x), up(y));
      absl::StrAppendFormat(&dots, R"(<circle cx="%.1f" cy="%.1f" r="%s"/>)", across(x), up(y),
                            scatter ? "4" : "3");
    }
    if (!scatter)
      absl::StrAppendFormat(&svg, R"(<polyline points="%s" stroke="%s"/>)", line, Color(i));
    if (scatter || chart.series[i].points.size() <= 24) {
      absl::StrAppendFormat(&svg, R"(<g fill="%s" fill-opacity="%s">%s</g>)", Color(i),
                            scatter ? ".65" : "1", dots);
    }
  }
  return absl::StrFormat(
      R"(<figure><figcaption>%1$s</figcaption><svg viewBox="0 0 360 250" role="img" aria-label="%1$s">%2$s</svg>%3$s</figure>)",
      EscapeHtml(chart.title), svg, names.size() > 1 ? Legend(names) : "");
}

std::string DrawBars(const std::vector<std::string>& names, const std::vector<BarRow>& rows) {
  double most = 1e-9;
  for (const BarRow& row : rows) {
    for (const Bar& bar : row.bars) most = std::max({most, bar.value, bar.high});
  }
  const bool compact = rows.size() * names.size() > 40;
  const double scale =
      (compact ? 97 : 76) / most;  // The rest of the width is for the figure or a dot.
  std::string html = absl::StrCat(
      Legend(names), compact ? R"(<div class="bars compact">)" : R"(<div class="bars">)");
  for (const BarRow& row : rows) {
    absl::StrAppend(&html, "<div>", EscapeHtml(row.label), "</div><div>");
    std::string marks;
    for (size_t i = 1; compact && i < row.bars.size(); ++i) {
      absl::StrAppendFormat(&marks, R"(<em style="left:%.2f%%;background:%s"></em>)",
                            scale * row.bars[i].value, Color(i));
    }
    for (size_t i = 0; i < (compact ? 1 : row.bars.size()); ++i) {
      const auto& [value, low, high] = row.bars[i];
      absl::StrAppendFormat(
          &html,
          R"(<p><i style="width:%.2f%%;background:%s"></i><u style="left:%.2f%%;width:%.2f%%"></u>)"
          R"(%s<span style="left:%.2f%%">%s%%</span></p>)",
          scale * value, Color(i), scale * low, scale * (high - low), marks,
          compact ? 0 : scale * high, Percent(value, 1));
    }
    html += "</div>";
  }
  return html + "</div>";
}

std::string DrawHeatmap(std::string_view caption, const std::vector<std::string>& names,
                        const std::vector<std::vector<double>>& rows) {
  double most = 1;  // So that figures near 0 stay pale.
  for (const std::vector<double>& row : rows) most = std::max(most, std::ranges::max(row));
  std::string html =
      absl::StrCat("<figure><figcaption>", EscapeHtml(caption),
                   R"(</figcaption><div class="scroll"><table class="heat"><tr><th></th>)");
  for (const std::string& name : names) absl::StrAppend(&html, "<th>", EscapeHtml(name), "</th>");
  for (size_t i = 0; i < rows.size(); ++i) {
    absl::StrAppend(&html, "</tr><tr><th>", EscapeHtml(names[i]), "</th>");
    for (const double value : rows[i]) {
      absl::StrAppendFormat(&html, R"css(<td style="background:rgba(0,114,178,%.2f)">%.1f</td>)css",
                            0.6 * std::sqrt(value / most), value);
    }
  }
  return html + "</tr></table></div></figure>";
}

std::string_view ChartStyle() {
  return R"(
.charts{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(19rem,100%),1fr));gap:1.5rem}
figure{margin:0}figcaption{font-weight:600;margin-bottom:.3rem}
svg{width:100%;font-size:11px}svg text{fill:#555}svg line{stroke:#e3e3e3}
.heat{font-size:.8rem}.heat td,.heat th{padding:.25rem .35rem}.heat th:first-child{min-width:3rem}
polyline{fill:none;stroke-width:1.8}
.legend{display:flex;flex-wrap:wrap;gap:.1rem 1rem;font-size:.85rem;margin:.3rem 0}
.legend i{display:inline-block;width:.7rem;height:.7rem;margin-right:.3rem}
.bars{display:grid;grid-template-columns:fit-content(35%) 1fr;gap:.55rem 1rem;align-items:center;
font-size:.9rem;margin-bottom:1.5rem}
.bars p{position:relative;height:.95rem;margin:1px 0}.bars p *{position:absolute}
.bars i{height:100%}.bars u{top:30%;height:40%;box-sizing:border-box;border:solid #111;border-width:0 1px;
background:linear-gradient(#111,#111) center/100% 1px no-repeat}
.compact p{margin-left:3.2rem!important}.compact span{margin-left:-3.7rem}
.compact{row-gap:.15rem;font-size:.8rem;line-height:1.15}
.bars em{top:15%;width:.65rem;height:.65rem;margin-left:-.33rem;border-radius:50%;box-shadow:0 0 0 1px #fff}
.bars span{padding-left:.5rem;font-size:.78rem;line-height:.95rem;white-space:nowrap}
)";
}

}  // namespace fairseed
