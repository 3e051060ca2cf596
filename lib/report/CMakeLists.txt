fairseed_library(report
  SOURCES charts.cc conceal.cc describe.cc describe_embedding.cc describe_learning.cc headline.cc
          html.cc html_figures.cc microaggregation.cc number_format.cc phrases.cc small_groups.cc
          sways.cc text.cc warning_text.cc
  PUBLIC fairseed::base fairseed::proto
  PRIVATE fairseed::graph)
fairseed_glue(fairseed_report)
