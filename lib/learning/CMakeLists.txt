fairseed_library(learning
  SOURCES backtest.cc covariates.cc delay.cc evidence.cc items.cc lags.cc learn.cc planted.cc
          regression.cc sampler.cc
  PUBLIC fairseed::influence TBB::tbb
  PRIVATE fairseed::evaluation)
