# Builds the embedding and evaluation libraries alone, with their tests and benchmark, against any
# LibTorch. tools/check-gpu drives it; docs/embeddings.md has the commands.
#
#   LIBTORCH_DIR        a folder with LibTorch's include/ and lib/, such as a wheel's torch/;
#                       without it, find_package(Torch)
#   ABSEIL_SOURCE_DIR, EIGEN_SOURCE_DIR, GOOGLETEST_SOURCE_DIR
#                       source folders, for those of the three that are not installed
#   CMAKE_PREFIX_PATH   where Highway and oneTBB are installed, if not in the system
cmake_minimum_required(VERSION 3.25)
project(fairseed_standalone LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(LIBTORCH_DIR "" CACHE PATH "LibTorch's folder; empty to use an installed one")
set(ABSEIL_SOURCE_DIR "" CACHE PATH "Abseil's source; empty to use an installed one")
set(EIGEN_SOURCE_DIR "" CACHE PATH "Eigen's source; empty to use an installed one")
set(GOOGLETEST_SOURCE_DIR "" CACHE PATH "GoogleTest's source; empty to use an installed one")

# Dependencies come first, so that the project's warnings do not apply to them.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
block()
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  if(ABSEIL_SOURCE_DIR)
    set(ABSL_PROPAGATE_CXX_STD ON)
    add_subdirectory(${ABSEIL_SOURCE_DIR} abseil EXCLUDE_FROM_ALL SYSTEM)
  else()
    find_package(absl CONFIG REQUIRED)
  endif()
  if(GOOGLETEST_SOURCE_DIR)
    add_subdirectory(${GOOGLETEST_SOURCE_DIR} googletest EXCLUDE_FROM_ALL SYSTEM)
  else()
    find_package(GTest CONFIG REQUIRED)
  endif()
  if(EIGEN_SOURCE_DIR)
    add_library(Eigen3::Eigen INTERFACE IMPORTED)
    target_include_directories(Eigen3::Eigen INTERFACE ${EIGEN_SOURCE_DIR})
  else()
    find_package(Eigen3 CONFIG REQUIRED)
  endif()
  find_package(hwy 1.2 CONFIG REQUIRED)
  find_package(TBB CONFIG REQUIRED)
endblock()

# The CMake package of a CUDA build asks for the CUDA toolkit, which nothing here needs.
if(LIBTORCH_DIR)
  add_library(fairseed_torch INTERFACE)
  target_include_directories(fairseed_torch SYSTEM INTERFACE ${LIBTORCH_DIR}/include)
  # No symbol of libtorch.so is used, but loading it is what registers the GPU's kernels.
  target_link_libraries(fairseed_torch INTERFACE
    -Wl,--no-as-needed ${LIBTORCH_DIR}/lib/libtorch.so -Wl,--as-needed
    ${LIBTORCH_DIR}/lib/libtorch_cpu.so ${LIBTORCH_DIR}/lib/libc10.so -Wl,--allow-shlib-undefined)
endif()

include(../conventions.cmake)
enable_testing()
foreach(folder lib/base lib/graph lib/evaluation lib/embedding
               tests/support tests/evaluation tests/embedding bench/embedding)
  add_subdirectory(${FAIRSEED_ROOT}/${folder} ${folder})
endforeach()
