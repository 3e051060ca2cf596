// How ids, labels and the names of columns are compared, through ICU. All text is UTF-8.
#ifndef FAIRSEED_LIB_GRAPH_NAMES_H_
#define FAIRSEED_LIB_GRAPH_NAMES_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/graph/graph.h"

namespace fairseed {

bool IsAscii(std::string_view text);

// Unicode's Normalization Form C, in which an accented letter is one character wherever it can be.
// An import stores all text in this form, so that a name is the same however it was typed.
bool IsNfc(std::string_view text);
std::string ToNfc(std::string_view text);

// A form of `text` in which letter case and the way accents are stored make no difference.
std::string FoldCase(std::string_view text);

// Whether two labels, or the names of two columns, are the same once folded.
bool SameName(std::string_view a, std::string_view b);

// The person with each of `ids`, which may have space around them and be in any normal form.
// Letter case counts. If the table has one name in two forms, the one that is given wins.
std::vector<std::optional<NodeId>> FindIds(const IdTable& table, std::span<const std::string> ids);

// What is left of an id once a spreadsheet or a data frame has had it.
std::string LooseId(std::string_view id);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_GRAPH_NAMES_H_
