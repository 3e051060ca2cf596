// Numbers as spreadsheets write them.
#ifndef FAIRSEED_LIB_BASE_NUMBERS_H_
#define FAIRSEED_LIB_BASE_NUMBERS_H_

#include <optional>
#include <string_view>

namespace fairseed {

// Whether `text` is one or more ASCII digits.
bool IsDigits(std::string_view text);

// "7" for "7.0" or "7,00". Other text stays as it is; so does "7.000", which may be thousands.
std::string_view WithoutZeroDecimals(std::string_view text);

// A finite number with a decimal point or comma, thousands separators or a percent sign.
// "1,234" is read as 1.234; see IsAmbiguousNumber.
std::optional<double> ParseNumber(std::string_view text);

// Whether the one separator in `text` may as well mark thousands, as in "1,234". So may that of
// "1.234" where `decimal_comma` says that the file may come from a country that writes 0,5.
bool IsAmbiguousNumber(std::string_view text, bool decimal_comma);

// Whether `id` is a long number that a spreadsheet has rounded, as in 1.23457E+17.
bool IsRoundedId(std::string_view id);

}  // namespace fairseed

#endif  // FAIRSEED_LIB_BASE_NUMBERS_H_
