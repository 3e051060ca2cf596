find_package(Arrow CONFIG REQUIRED)
find_package(Parquet CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(pugixml CONFIG REQUIRED)

fairseed_library(io
  SOURCES csv_layout.cc csv_records.cc csv_table.cc edge_columns.cc edge_shape.cc edge_table.cc
          file_reader.cc filter.cc graphml.cc gzip.cc ids.cc import.cc labels.cc networkx_table.cc
          node_columns.cc node_table.cc parquet_table.cc seed_table.cc table.cc unicode.cc
  PUBLIC fairseed::export fairseed::graph absl::flat_hash_set
  PRIVATE Arrow::arrow_shared ICU::uc Parquet::parquet_shared pugixml::pugixml TBB::tbb)

fairseed_library(export
  SOURCES export.cc export_vectors.cc
  PUBLIC fairseed::graph
  PRIVATE Parquet::parquet_shared)
