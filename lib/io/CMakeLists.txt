find_package(Arrow CONFIG REQUIRED)
find_package(Parquet CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(pugixml CONFIG REQUIRED)

fairseed_library(io
  SOURCES adjacency_matrix.cc append.cc arrow_text.cc attribute_table.cc backslash_quotes.cc binary_formats.cc
          blank_values.cc categories.cc column_names.cc compression.cc count_line.cc csv_layout.cc
          csv_records.cc csv_table.cc earlier_rows.cc edge_columns.cc edge_kinds.cc edge_shape.cc edge_table.cc
          edge_time_column.cc edge_times.cc event_columns.cc event_table.cc file_reader.cc filter.cc
          graphml.cc ids.cc import.cc json_records.cc json_table.cc kind_words.cc labels.cc
          leading_comments.cc line_shapes.cc log_people.cc log_rows.cc log_shape.cc matrix_market.cc
          neighbor_lists.cc neo4j_header.cc networkx_table.cc node_columns.cc node_table.cc
          parquet_table.cc row_kinds.cc seed_table.cc table.cc table_parts.cc text_formats.cc
          time_text.cc times.cc unicode.cc vector_file.cc waiting.cc
  PUBLIC fairseed::export fairseed::graph absl::btree absl::crc32c absl::flat_hash_set absl::inlined_vector
  PRIVATE absl::time Arrow::arrow_shared ICU::uc Parquet::parquet_shared pugixml::pugixml TBB::tbb)

fairseed_library(export
  SOURCES export.cc export_vectors.cc
  PUBLIC fairseed::graph
  PRIVATE absl::time Parquet::parquet_shared)
