# See ../neural_embedder.h.
add_library(fairseed_autoencoder MODULE entry.cc)
target_link_libraries(fairseed_autoencoder PRIVATE fairseed::embedding)
target_link_options(fairseed_autoencoder PRIVATE LINKER:--exclude-libs,ALL "LINKER:-rpath,$ORIGIN")
set_target_properties(fairseed_autoencoder PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib INSTALL_RPATH_USE_LINK_PATH ON)
foreach(part IN ITEMS base graph evaluation embedding_options embedding_model embedding_shallow embedding)
  set_target_properties(fairseed_${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(fairseed_${part} PRIVATE -fno-semantic-interposition)
endforeach()
install(TARGETS fairseed_autoencoder DESTINATION lib)

fairseed_library(embedding_on_demand
  SOURCES loader.cc ../embedder.cc ../score.cc
  PUBLIC fairseed::embedding_shallow
  PRIVATE absl::cleanup ${CMAKE_DL_LIBS})
target_compile_definitions(fairseed_embedding_on_demand
  PRIVATE FAIRSEED_AUTOENCODER_MODULE="$<TARGET_FILE_NAME:fairseed_autoencoder>")
add_dependencies(fairseed_embedding_on_demand fairseed_autoencoder)
