// The contracts' enum values as people write them: METHOD_FAIR_EMBEDDING is "fair-embedding".
#ifndef FAIRSEED_LIB_CAMPAIGN_ENUM_NAMES_H_
#define FAIRSEED_LIB_CAMPAIGN_ENUM_NAMES_H_

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/generated_enum_reflection.h"

namespace fairseed {

inline std::string EnumName(const google::protobuf::EnumValueDescriptor& value) {
  const size_t prefix = value.type()->value(0)->name().rfind("UNSPECIFIED");
  std::string name = absl::AsciiStrToLower(value.name().substr(prefix));
  std::ranges::replace(name, '_', '-');
  return name;
}

// The value of this name in any letter case, or null. UNSPECIFIED has no name.
inline const google::protobuf::EnumValueDescriptor* EnumValueNamed(
    const google::protobuf::EnumDescriptor& type, std::string_view name) {
  for (int i = 1; i < type.value_count(); ++i) {
    if (absl::AsciiStrToLower(name) == EnumName(*type.value(i))) return type.value(i);
  }
  return nullptr;
}

template <typename Enum>
std::string EnumName(Enum value) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value);
  return known != nullptr ? EnumName(*known) : std::to_string(value);
}

}  // namespace fairseed

#endif  // FAIRSEED_LIB_CAMPAIGN_ENUM_NAMES_H_
