add_executable(embedding_bench embedding_bench.cc presets.cc public_graphs.cc quality.cc scale.cc)
target_compile_options(embedding_bench PRIVATE -O1)
target_link_libraries(embedding_bench PRIVATE fairseed::embedding fairseed::test_support)
