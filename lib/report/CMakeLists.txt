fairseed_library(report
  SOURCES charts.cc conceal.cc describe.cc describe_embedding.cc html.cc html_figures.cc phrases.cc text.cc
  PUBLIC fairseed::base fairseed::proto)
fairseed_glue(fairseed_report)
