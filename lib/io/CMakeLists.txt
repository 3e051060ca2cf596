find_package(Arrow CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

fairseed_library(io
  SOURCES csv_layout.cc csv_records.cc csv_table.cc edge_table.cc export.cc import.cc
          node_table.cc numbers.cc seed_table.cc table.cc unicode.cc
  PUBLIC fairseed::graph absl::flat_hash_set
  PRIVATE Arrow::arrow_shared ICU::uc)
