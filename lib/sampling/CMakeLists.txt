fairseed_library(sampling
  SOURCES forward_samples.cc kernels.cc network.cc opening.cc reverse_sets.cc
          sample_source.cc samples.cc slots.cc tally.cc traced_cascade.cc walk_batch.cc
          walk_sums.cc walker.cc
  PUBLIC fairseed::influence absl::int128
  PRIVATE absl::flat_hash_map hwy::hwy TBB::tbb)
# Highway includes this file again for each instruction set.
set_source_files_properties(kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
