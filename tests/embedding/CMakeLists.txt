fairseed_test(embedding
  SOURCES features_test.cc kernels_test.cc model_test.cc train_test.cc
  LIBRARIES fairseed::embedding fairseed_torch)
