#include "lib/help/help.h"

#include <algorithm>
#include <iostream>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace fairseed {
namespace {

constexpr size_t kHelpColumn = 28;
constexpr size_t kHelpWidth = 100;

// What its value is, such as FILE or ic|lt.
std::string KindOfValue(const CLI::Option& option) {
  if (option.get_expected_max() == 0) return "";
  return option.get_option_text().empty() ? option.get_type_name() : option.get_option_text();
}

std::string HelpRow(const std::string& label, const std::string& help) {
  std::string row = "  " + label;
  size_t column = row.size() + 2 > kHelpColumn ? kHelpWidth : row.size();
  for (const std::string_view word : absl::StrSplit(help, ' ')) {
    if (column + 1 + word.size() > kHelpWidth) {
      row += '\n';
      column = 0;
    }
    const size_t spaces = column < kHelpColumn ? kHelpColumn - column : 1;
    row.append(spaces, ' ').append(word);
    column += spaces + word.size();
  }
  return row + "\n";
}

std::string HelpRow(const CLI::Option& option) {
  const std::string& preset = option.get_default_str();
  return HelpRow(
      absl::StrCat(option.get_name(), " ", KindOfValue(option)),
      absl::StrCat(
          option.get_description(), option.get_required() ? " (required)" : "",
          preset.empty() || preset == "0" || preset == "{}" ? "" : " (default: " + preset + ")"));
}

std::string HelpOf(const CLI::App& app, const std::string& name,
                   const std::vector<std::string>& common) {
  const auto commands = app.get_subcommands({});
  std::string help =
      absl::StrCat(app.get_description(), "\n\nUsage: ", name, commands.empty() ? "" : " COMMAND");
  for (const CLI::Option* word : app.get_options(&CLI::Option::get_positional))
    absl::StrAppend(&help, word->get_required() ? " " : " [", word->get_name(),
                    word->get_required() ? "" : "]");
  help += commands.empty() ? " [FLAGS]\n" : " [FLAGS]\n\n";
  for (const CLI::App* command : commands)
    help += HelpRow(command->get_name(), command->get_description());
  if (!common.empty()) {
    help += "\n";
    for (const std::string& flag : common) help += HelpRow(*app.get_option(flag));
    return help + HelpRow(*app.get_help_all_ptr());
  }
  const std::vector<std::string> groups = app.get_groups();
  for (const std::string& group : groups) {
    help += group == groups[0] ? "\n" : "\n" + group + ":\n";
    for (const CLI::Option* option : app.get_options()) {
      if (option->get_group() == group) help += HelpRow(*option);
    }
  }
  return help;
}

// The values of a kind such as "ic|lt" or "a|b,...". Capitals stand for something else.
std::vector<std::string> ValuesOf(const CLI::Option& option) {
  const std::string kind = KindOfValue(option);
  std::vector<std::string> values =
      absl::StrSplit(absl::StripSuffix(kind, ",..."), '|', absl::SkipEmpty());
  std::erase_if(values, [](const std::string& value) { return !absl::ascii_islower(value[0]); });
  return values;
}

std::vector<std::string> WordsAfter(const CLI::App& app, const std::string& before,
                                    std::string_view word) {
  const CLI::Option* flag = before.starts_with('-') ? app.get_option_no_throw(before) : nullptr;
  if (flag != nullptr && flag->get_expected_max() > 0) return ValuesOf(*flag);
  std::vector<std::string> words;
  for (const CLI::App* command : app.get_subcommands({})) words.push_back(command->get_name());
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_positional()) {
      std::ranges::move(ValuesOf(*option), std::back_inserter(words));
    } else if (word.starts_with('-')) {
      words.push_back(option->get_name());
    }
  }
  return words;
}

}  // namespace

void DeclareHelp(CLI::App& app, std::string_view common, const std::string& footer) {
  app.set_help_flag("-h,--help", "Show the common flags");
  app.set_help_all_flag("--help-all", "Show every flag");
  const std::vector<std::string> flags = absl::StrSplit(common, ' ', absl::SkipEmpty());
  app.formatter_fn(
      [flags, footer](const CLI::App* own, const std::string& name, CLI::AppFormatMode mode) {
        const bool all = mode == CLI::AppFormatMode::All;
        return absl::StrCat(HelpOf(*own, name, all ? std::vector<std::string>() : flags),
                            footer.empty() ? "" : "\n", footer);
      });
}

bool PrintCompletions(const CLI::App& app, int argc, const char* const* argv) {
  if ((argc != 4 && argc != 5) || std::string_view(argv[argc - 3]) != "--complete") return false;
  const CLI::App* command = argc == 4 ? &app : app.get_subcommand_no_throw(argv[1]);
  if (command == nullptr) return true;
  for (const std::string& word : WordsAfter(*command, argv[argc - 2], argv[argc - 1])) {
    if (word.starts_with(argv[argc - 1])) std::cout << word << "\n";
  }
  return true;
}

// Where the program offers no word, each shell offers files.
absl::StatusOr<std::string_view> CompletionScript(std::string_view shell) {
  if (shell == "bash") {
    return R"sh(_fairseed() {
  mapfile -t COMPREPLY < <("$1" "${COMP_WORDS[@]:1:COMP_CWORD > 1}" --complete "$3" "$2" 2>/dev/null)
}
complete -o default -F _fairseed fairseed
)sh";
  }
  if (shell == "zsh") {
    return R"sh(_fairseed() {
  local -a choices=(${(f)"$($words[1] ${words:1:$((CURRENT > 2))} --complete "$words[CURRENT-1]" "$PREFIX" 2>/dev/null)"})
  compadd -a choices || _files
}
compdef _fairseed fairseed
)sh";
  }
  if (shell == "fish") {
    return R"sh(function __fairseed_words
  set -l words (commandline -opc)
  set -l word (commandline -ct)
  $words[1] $words[2] --complete $words[-1] "$word" 2>/dev/null
end
complete -c fairseed -f -n '__fairseed_words | string length -q' -a '(__fairseed_words)'
)sh";
  }
  return absl::InvalidArgumentError("the shell is bash, zsh or fish");
}

}  // namespace fairseed
