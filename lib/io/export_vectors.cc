#include "lib/io/export_vectors.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>

#include "absl/strings/str_cat.h"
#include "lib/io/export.h"

namespace fairseed {
namespace {

arrow::Result<std::shared_ptr<arrow::Buffer>> WriteParquet(const IdTable& ids,
                                                           const NodeVectors& vectors) {
  arrow::FieldVector fields = {arrow::field("id", arrow::utf8(), false)};
  arrow::ArrayVector columns(1 + vectors.dimensions);
  arrow::StringBuilder text;
  for (NodeId node = 0; node < ids.size(); ++node) ARROW_RETURN_NOT_OK(text.Append(ids[node]));
  ARROW_RETURN_NOT_OK(text.Finish(columns.data()));
  for (size_t d = 0; d < vectors.dimensions; ++d) {
    fields.push_back(arrow::field(absl::StrCat("x", d + 1), arrow::float32(), false));
    arrow::FloatBuilder numbers;
    for (NodeId node = 0; node < ids.size(); ++node)
      ARROW_RETURN_NOT_OK(numbers.Append(vectors[node][d]));
    ARROW_RETURN_NOT_OK(numbers.Finish(&columns[1 + d]));
  }
  ARROW_ASSIGN_OR_RAISE(const auto sink, arrow::io::BufferOutputStream::Create());
  ARROW_RETURN_NOT_OK(parquet::arrow::WriteTable(
      *arrow::Table::Make(arrow::schema(fields), columns), arrow::default_memory_pool(), sink));
  return sink->Finish();
}

}  // namespace

std::string VectorsCsv(const IdTable& ids, const NodeVectors& vectors) {
  std::string csv = "id";
  for (size_t d = 1; d <= vectors.dimensions; ++d) absl::StrAppend(&csv, ",x", d);
  for (NodeId node = 0; node < ids.size(); ++node) {
    absl::StrAppend(&csv, "\n", CsvField(ids[node]));
    for (const float value : vectors[node]) AppendNumberField(csv, value);
  }
  csv += '\n';
  return csv;
}

absl::StatusOr<std::string> VectorsParquet(const IdTable& ids, const NodeVectors& vectors) {
  const auto bytes = WriteParquet(ids, vectors);
  if (!bytes.ok()) return absl::InternalError(bytes.status().ToString());
  return (*bytes)->ToString();
}

std::string VectorsNpy(const NodeVectors& vectors) {
  // Padded so that the values begin at byte 128; 118 is the length of what follows it.
  std::string file = absl::StrCat(std::string_view("\x93NUMPY\x01\x00\x76\x00", 10),
                                  "{'descr': '<f4', 'fortran_order': False, 'shape': (",
                                  vectors.num_nodes(), ", ", vectors.dimensions, "), }");
  file.resize(127, ' ');
  file += '\n';
  file.append(reinterpret_cast<const char*>(vectors.values.data()),
              vectors.values.size() * sizeof(float));
  return file;
}

}  // namespace fairseed
