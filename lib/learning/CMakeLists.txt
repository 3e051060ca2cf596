fairseed_library(learning
  SOURCES advance.cc arcs.cc attribution.cc backtest.cc bursts.cc carry_over.cc covariates.cc delay.cc
          earlier_seeds.cc evidence.cc fit.cc flops.cc history.cc items.cc lags.cc learn.cc periods.cc
          planted.cc presence.cc pull_fit.cc regression.cc track_record.cc
  PUBLIC fairseed::influence TBB::tbb
  PRIVATE absl::btree absl::flat_hash_map fairseed::evaluation)
