fairseed_library(report
  SOURCES charts.cc conceal.cc describe.cc describe_comparison.cc
          reach_tables.cc describe_embedding.cc describe_inference.cc
          describe_learning.cc
          describe_method.cc
          describe_trends.cc head_counts.cc headline.cc html.cc html_figures.cc microaggregation.cc
          number_format.cc phrases.cc reach_layout.cc repeats.cc score_tables.cc
          small_groups.cc sways.cc sweep.cc describe_review.cc describe_seeds.cc text.cc verdict.cc
          warning_text.cc
  PUBLIC fairseed::base fairseed::proto
  PRIVATE fairseed::graph)
fairseed_glue(fairseed_report)
