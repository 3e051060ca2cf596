// The envelope of every binary artifact:
//
//   magic (8 bytes) | format version (u32) | fields | CRC-32C of all that precedes (u32)
//
// Numbers are little-endian. An array or a string is its length (u64), then its elements.
#ifndef FAIRSEED_LIB_BASE_BINARY_FORMAT_H_
#define FAIRSEED_LIB_BASE_BINARY_FORMAT_H_

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/huge_pages.h"

namespace fairseed {

static_assert(std::endian::native == std::endian::little);

struct BinaryFormat {
  std::string_view name;   // For messages.
  std::string_view magic;  // Exactly 8 bytes.
  uint32_t version;        // The newest that this program writes and reads.
};

class BinaryWriter {
 public:
  // `expected_bytes` only saves reallocation.
  explicit BinaryWriter(const BinaryFormat& format, size_t expected_bytes = 0);

  template <typename T>
    requires std::is_arithmetic_v<T>
  void Write(T value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  // `array` is a string or a vector of numbers.
  template <typename Array>
  void WriteArray(const Array& array) {
    Write<uint64_t>(array.size());
    bytes_.append(reinterpret_cast<const char*>(array.data()),
                  array.size() * sizeof(typename Array::value_type));
  }

  std::string Finish() &&;

 private:
  std::string bytes_;
};

// A read past the end gives zero or an empty array, and makes ok() false.
class BinaryReader {
 public:
  // DATA_LOSS if `bytes` are damaged, FAILED_PRECONDITION if a newer program wrote them.
  // `bytes` must outlive the reader.
  static absl::StatusOr<BinaryReader> Open(const BinaryFormat& format, std::string_view bytes);

  template <typename T>
    requires std::is_arithmetic_v<T>
  T Read() {
    T value{};
    if (Holds(1, sizeof value)) Take(&value, sizeof value);
    return value;
  }

  template <typename Array>
  Array ReadArray() {
    constexpr size_t kElement = sizeof(typename Array::value_type);
    const auto size = Read<uint64_t>();
    Array array;
    if (size > 0 && Holds(size, kElement)) {
      array.reserve(size);
      PreferHugePages(array.data(), size * kElement);
      array.resize(size);
      Take(array.data(), size * kElement);
    }
    return array;
  }

  bool ok() const { return ok_; }
  uint32_t version() const { return version_; }

  // DATA_LOSS unless every read succeeded, nothing is left, and the caller found the fields
  // `consistent` with each other.
  absl::Status Finish(bool consistent) const;

 private:
  BinaryReader(std::string_view name, std::string_view rest) : name_(name), rest_(rest) {}

  bool Holds(uint64_t count, size_t element) {
    return ok_ = ok_ && count <= rest_.size() / element;
  }

  void Take(void* target, size_t bytes) {
    std::memcpy(target, rest_.data(), bytes);
    rest_.remove_prefix(bytes);
  }

  std::string_view name_;
  std::string_view rest_;
  uint32_t version_ = 0;
  bool ok_ = true;
};

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_BINARY_FORMAT_H_
