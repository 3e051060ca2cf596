#include "lib/io/vector_file.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tests/support/status.h"

namespace fairseed {
namespace {

using ::testing::ElementsAre;

absl::StatusOr<VectorFile> Vectors(const std::string& bytes, const std::string& ids = "") {
  return ReadVectors({"vectors", bytes},
                     ids.empty() ? std::nullopt : std::optional(InputFile{"ids", ids}),
                     {.is_known_id = [](auto id) { return id == "ann" || id == "bo"; }});
}

template <typename Number>
std::string Npy(const std::vector<Number>& values, const std::string& shape = "2, 2",
                bool by_column = false) {
  const std::string header = absl::StrCat("{'descr': '<f", sizeof(Number),
                                          "', 'fortran_order': ", by_column ? "True" : "False",
                                          ", 'shape': (", shape, "), }\n");
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number));
}

TEST(VectorFiles, EveryFormGivesTheSameVectors) {
  const std::pair<std::string, std::string> files[] = {
      {"id,x1,x2\nann,1,-2.5\nbo,0.25,4e0\n", ""},
      {"X1;X2;Node\r\n1;-2,5;ann\r\n\r\n0,25;4;bo\r\n", ""},
      {"My vectors\nid\t0\t1\nann\t1\t-2.5\nbo\t0.25\t4\n", ""},
      {",0,1\nann,1,-2.5\nbo,0.25,4\n", ""},  // As pandas writes an index.
      {"0,1,__index_level_0__\n1,-2.5,ann\n0.25,4,bo\n", ""},
      {"ann 1 -2.5\nbo 0.25 4\n", ""},
      {"2 2\nann 1 -2.5 \nbo 0.25 4 \n", ""},
      {Npy<float>({1, -2.5, 0.25, 4}), "id\nann\nbo\n"},
      {Npy<double>({1, 0.25, -2.5, 4}, "2, 2", /*by_column=*/true), "ann\nbo\n"}};
  for (const auto& [bytes, ids] : files) {
    SCOPED_TRACE(bytes);
    const auto file = Vectors(bytes, ids);
    ASSERT_THAT(file, IsOk());
    EXPECT_THAT(file->ids, ElementsAre("ann", "bo"));
    EXPECT_THAT(file->vectors.values, ElementsAre(1, -2.5, 0.25, 4));
  }
}

TEST(VectorFiles, ARefusalNamesTheCause) {
  EXPECT_THAT(Vectors("id,x\nann,1\nbo,\n"), IsInvalid("no value"));
  EXPECT_THAT(Vectors("id,x\nann,1\nbo,nan\n"), IsInvalid("takes numbers"));
  EXPECT_THAT(Vectors("id,x\nann,1\nann,2\n"), IsInvalid("two vectors"));
  EXPECT_THAT(Vectors("id\nann\n"), IsInvalid("a column of numbers"));
  EXPECT_THAT(Vectors(R"({"id": "ann", "embedding": [1, 2]})"), IsInvalid("as a NumPy matrix"));
  EXPECT_THAT(Vectors("0,1,2\n0,0.5,0.25\n1,1.5,0.5\n"), IsInvalid("is a header"));
  EXPECT_THAT(Vectors("3 2\nann 1 2\nbo 3 4\n"), IsInvalid("declares 3"));
  const std::string ids = "id\nann\nbo\n";
  EXPECT_THAT(Vectors("id,x\nann,1\n", ids), IsInvalid("no NumPy matrix"));
  EXPECT_THAT(Vectors(Npy<float>({1, 2, 3, 4})), IsInvalid("needs a list"));
  EXPECT_THAT(Vectors(Npy<float>({1, 2, 3, 4}, "4, 1"), ids), IsInvalid("has 4 rows"));
  EXPECT_THAT(Vectors(Npy<float>({1, 2}, "2,"), ids), IsInvalid("must be a matrix"));
  EXPECT_THAT(Vectors(Npy<float>({1, 2}, "4000000000, 4096"), ids), IsInvalid("its shape"));
  EXPECT_THAT(Vectors(Npy<float>({1, 2, 3, NAN}), ids), IsInvalid("not finite"));
}

}  // namespace
}  // namespace fairseed
