// What a reply says, in a form that both a terminal and a page can show. All of it is plain text.
#ifndef FAIRSEED_LIB_REPORT_DOCUMENT_H_
#define FAIRSEED_LIB_REPORT_DOCUMENT_H_

#include <string>
#include <variant>
#include <vector>

namespace fairseed {

struct Heading {
  std::string text;
};

struct Paragraph {
  std::string text;
};

// The first row is the header, and the first column the labels.
struct TextTable {
  std::vector<std::vector<std::string>> rows;
};

struct IdList {
  std::vector<std::string> ids;
};

using Block = std::variant<Heading, Paragraph, TextTable, IdList>;
using Document = std::vector<Block>;

}  // namespace fairseed

#endif  // FAIRSEED_LIB_REPORT_DOCUMENT_H_
