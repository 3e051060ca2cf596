add_executable(fairseed_bench
  call_bench.cc cluster_bench.cc feature_bench.cc feature_graphs.cc import_bench.cc
  inference_bench.cc load.cc paper_bench.cc replica_bench.cc selection_bench.cc simulator_bench.cc sweep_bench.cc)
target_link_libraries(fairseed_bench PRIVATE
  fairseed::embedding fairseed::estimation fairseed::io fairseed::oracles fairseed::selection
  fairseed::sweep benchmark::benchmark_main TBB::tbb)

# Apart from the others, so that LibTorch is not in its peak memory.
add_executable(learning_bench learning_bench.cc)
target_link_libraries(learning_bench PRIVATE
  fairseed::io fairseed::planted_trial fairseed::test_support benchmark::benchmark_main)
add_dependencies(fairseed_bench programs)
