// Plain text for a terminal.
#ifndef FAIRSEED_CLI_TEXT_TABLE_H_
#define FAIRSEED_CLI_TEXT_TABLE_H_

#include <cstdint>
#include <string>
#include <vector>

namespace fairseed {

using TextRows = std::vector<std::vector<std::string>>;

// The first column is aligned to the left and the others to the right. Cells are made Printable.
std::string FormatTable(const TextRows& rows);

// `words`, made Printable, in lines of at most 100 columns where they fit.
std::string Wrap(const std::vector<std::string>& words, const std::string& indent = "");
std::string Paragraph(const std::string& text);

// As in 1,234,567.
std::string Thousands(int64_t number);

}  // namespace fairseed

#endif  // FAIRSEED_CLI_TEXT_TABLE_H_
