cmake_minimum_required(VERSION 3.25)
project(fairseed VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/conventions.cmake)
enable_testing()

find_package(absl CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(benchmark CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLiteCpp CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)  # Before gRPC, which would find the older module.
find_package(gRPC CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)

add_subdirectory(lib/base)
add_subdirectory(lib/graph)
add_subdirectory(lib/io)

add_subdirectory(tests/support)
add_subdirectory(tests/base)
add_subdirectory(tests/graph)
add_subdirectory(tests/io)
