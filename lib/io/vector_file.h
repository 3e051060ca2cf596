// Reads an embedding that `embed` or another tool wrote.
#ifndef FAIRSEED_LIB_IO_VECTOR_FILE_H_
#define FAIRSEED_LIB_IO_VECTOR_FILE_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/graph/node_vectors.h"
#include "lib/io/table.h"

namespace fairseed {

struct VectorFile {
  std::vector<std::string> ids;  // Distinct.
  NodeVectors vectors;           // One for each, all finite.
};

struct VectorFileOptions {
  std::string encoding;
  std::function<bool(std::string_view)> is_known_id;  // Helps to find a header; may be empty.
  OnUnpacked on_unpacked;
};

// `file` is a table of an id and numbers, in any format that a node table may have; word2vec's text
// format; or a NumPy matrix of floats, whose rows `ids` lists.
absl::StatusOr<VectorFile> ReadVectors(InputFile file, std::optional<InputFile> ids,
                                       const VectorFileOptions& options);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_IO_VECTOR_FILE_H_
