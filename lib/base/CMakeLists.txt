fairseed_library(base
  SOURCES binary_format.cc file.cc huge_pages.cc numbers.cc text.cc
  PUBLIC absl::status absl::statusor absl::strings absl::str_format absl::check absl::cord
  PRIVATE absl::cleanup absl::crc32c TBB::tbb)
