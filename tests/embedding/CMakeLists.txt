fairseed_test(embedding
  SOURCES features_test.cc gpu_path_test.cc kernels_test.cc model_test.cc shallow_test.cc
          train_test.cc
  LIBRARIES fairseed::embedding fairseed_torch hwy::hwy)
# LibTorch's own operator<< would hide GoogleTest's printers from the other tests.
set_source_files_properties(gpu_path_test.cc kernels_test.cc shallow_test.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
