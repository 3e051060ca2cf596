# Of these libraries only fairseed::embedding links LibTorch.
fairseed_library(embedding_options
  SOURCES options.cc recipe.cc
  PUBLIC fairseed::graph)

fairseed_library(embedding_model
  SOURCES model.cc model_format.cc
  PUBLIC fairseed::evaluation
  PRIVATE Eigen3::Eigen)

# The embedders without a neural network, and the kernels that all share.
fairseed_library(embedding_shallow
  SOURCES kernels.cc shallow.cc factorization/graph_factorization.cc factorization/hope.cc
          factorization/spectral.cc factorization/svd.cc walks/node2vec.cc
  PUBLIC fairseed::embedding_options fairseed::embedding_model Eigen3::Eigen TBB::tbb
  PRIVATE hwy::hwy)
# Highway includes the first again for each instruction set, and the second is slow to compile.
set_source_files_properties(kernels.cc factorization/svd.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# For the library itself, and for tests of the headers that include LibTorch.
# tools/standalone may declare it first.
if(NOT TARGET fairseed_torch)
  find_package(Torch CONFIG REQUIRED)
  if(TARGET caffe2::mkl)  # Its link folders would end up in the RPATH.
    set_target_properties(caffe2::mkl PROPERTIES INTERFACE_LINK_DIRECTORIES "")
  endif()
  add_library(fairseed_torch INTERFACE)
  target_link_libraries(fairseed_torch INTERFACE ${TORCH_LIBRARIES})
  target_include_directories(fairseed_torch SYSTEM INTERFACE ${TORCH_INCLUDE_DIRS})
endif()

set(torch_sources autoencoder.cc checkpoint.cc critic.cc device.cc layers.cc row_table.cc
                  sparse_ends.cc step.cc tasks.cc tensors.cc train.cc)
set(other_sources batch.cc convergence.cc edge_table.cc features.cc roles.cc schedule.cc
                  training_data.cc walks.cc)
list(TRANSFORM torch_sources PREPEND autoencoder/)
list(TRANSFORM other_sources PREPEND autoencoder/)
fairseed_library(embedding
  SOURCES embedder.cc score.cc ${other_sources} ${torch_sources}
  PUBLIC fairseed::embedding_shallow
  PRIVATE fairseed_torch absl::cleanup absl::crc32c)
# These spend their time inside LibTorch, and compile sooner this way.
set_source_files_properties(${torch_sources} PROPERTIES COMPILE_OPTIONS -O1)
