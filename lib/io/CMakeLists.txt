find_package(Arrow CONFIG REQUIRED)
find_package(Parquet CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

fairseed_library(io
  SOURCES csv_layout.cc csv_records.cc csv_table.cc edge_table.cc import.cc
          node_table.cc seed_table.cc table.cc unicode.cc
  PUBLIC fairseed::export fairseed::graph absl::flat_hash_set
  PRIVATE Arrow::arrow_shared ICU::uc)

fairseed_library(export
  SOURCES export.cc export_vectors.cc
  PUBLIC fairseed::graph
  PRIVATE Parquet::parquet_shared)
