#include "cli/flags.h"

#include <type_traits>

#include "CLI/CLI.hpp"
#include "absl/log/check.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/base/errors.h"
#include "lib/base/text.h"
#include "lib/campaign/enum_names.h"
#include "lib/help/help.h"

namespace fairseed {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Unlike CLI11's own conversion, this takes neither 010 for 8 nor nothing for 0.
template <typename Value>
bool Parse(const std::string& text, Value& value) {
  if constexpr (std::is_integral_v<Value>) {
    return absl::SimpleAtoi(text, &value);
  } else if constexpr (std::is_floating_point_v<Value>) {
    return absl::SimpleAtod(text, &value);
  } else {
    value.clear();
    for (const std::string_view part : absl::StrSplit(text, ',')) {
      if (!absl::SimpleAtod(part, &value.emplace_back())) return false;
    }
    return true;
  }
}

std::string KindOf(const FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      return "TEXT";
    case FieldDescriptor::CPPTYPE_BOOL:
      return "yes|no";
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return "NUMBER";
    case FieldDescriptor::CPPTYPE_ENUM: {
      std::vector<std::string> names;
      for (int i = 1; i < field.enum_type()->value_count(); ++i) {
        names.push_back(EnumName(*field.enum_type()->value(i)));
      }
      return absl::StrJoin(names, "|");
    }
    default:
      return "INTEGER";
  }
}

// Sets a singular field, and appends to a repeated one.
bool Store(Message& message, const FieldDescriptor* field, const std::string& text) {
  using google::protobuf::Reflection;
  const auto store = [&](auto value, auto set, auto add) {
    std::invoke(field->is_repeated() ? add : set, message.GetReflection(), &message, field, value);
    return true;
  };
  const auto number = [&](auto value, auto set, auto add) {
    return Parse(text, value) && store(value, set, add);
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return number(int32_t{}, &Reflection::SetInt32, &Reflection::AddInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return number(uint64_t{}, &Reflection::SetUInt64, &Reflection::AddUInt64);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return number(0.0, &Reflection::SetDouble, &Reflection::AddDouble);
    case FieldDescriptor::CPPTYPE_BOOL: {
      bool value = false;
      return absl::SimpleAtob(text, &value) &&
             store(value, &Reflection::SetBool, &Reflection::AddBool);
    }
    case FieldDescriptor::CPPTYPE_ENUM: {
      const auto* value = EnumValueNamed(*field->enum_type(), text);
      return value != nullptr && store(value, &Reflection::SetEnum, &Reflection::AddEnum);
    }
    default:
      field->is_repeated() ? message.GetReflection()->AddString(&message, field, text)
                           : message.GetReflection()->SetString(&message, field, text);
      return true;
  }
}

}  // namespace

bool SplitPair(const std::string& text, std::string& name, std::string& value) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) return false;
  name = text.substr(0, equals);
  value = text.substr(equals + 1);
  return true;
}

void Flags::Heading(const std::string& title) { app_.option_defaults()->group(title); }

void Flags::Switch(const std::string& flag, bool& variable, const std::string& help) {
  app_.add_flag(flag, variable, help);
}

void Flags::Switch(const std::string& flag, const std::function<void()>& act,
                   const std::string& help) {
  app_.add_flag_callback(flag, act, help);
}

void Flags::Custom(const std::string& flag, const std::string& kind, Values values,
                   const std::function<bool(const std::string&)>& take, const std::string& help) {
  const bool is_list = values == Values::kList;
  const auto take_all = [=](const CLI::results_t& given) {
    for (const std::string& value : given) {
      for (const std::string& item : is_list ? absl::StrSplit(value, ',') : std::vector{value}) {
        if (!take(item)) throw CLI::ValidationError(flag, Quoted(item) + " is not " + kind);
      }
    }
    return true;
  };
  CLI::Option* option = app_.add_option(flag, take_all, help);
  option->type_name(is_list ? kind + ",..." : kind);
  if (values != Values::kOne) option->take_all();
}

void Flags::Text(const std::string& flag, const std::string& kind, std::string& variable,
                 const std::string& help) {
  const auto take = [&variable](const std::string& text) { return !(variable = text).empty(); };
  Custom(flag, kind, Values::kOne, take, help);
}

template <typename Value>
void Flags::Number(const std::string& flag, Value& variable, const std::string& help) {
  const auto take = [&variable](const std::string& text) { return Parse(text, variable); };
  const char* kind = std::is_integral_v<Value>         ? "INTEGER"
                     : std::is_floating_point_v<Value> ? "NUMBER"
                                                       : "NUMBER,...";
  Custom(flag, kind, Values::kOne, take, help);
}
template void Flags::Number(const std::string&, int&, const std::string&);
template void Flags::Number(const std::string&, int64_t&, const std::string&);
template void Flags::Number(const std::string&, uint64_t&, const std::string&);
template void Flags::Number(const std::string&, double&, const std::string&);
template void Flags::Number(const std::string&, std::vector<double>&, const std::string&);

void Flags::Field(const std::string& flag, Message& message, const std::string& path,
                  const std::string& help) {
  std::vector<const FieldDescriptor*> fields;
  for (const std::string_view name : absl::StrSplit(path, '.')) {
    const auto* type = fields.empty() ? message.GetDescriptor() : fields.back()->message_type();
    fields.push_back(type->FindFieldByName(name));
    CHECK(fields.back() != nullptr) << path;
  }
  const auto take = [&message, fields](const std::string& text) {
    Message* inner = &message;
    for (size_t i = 0; i + 1 < fields.size(); ++i) {
      inner = inner->GetReflection()->MutableMessage(inner, fields[i]);
    }
    return Store(*inner, fields.back(), text);
  };
  Custom(flag, KindOf(*fields.back()), fields.back()->is_repeated() ? Values::kList : Values::kOne,
         take, help);
}

void Flags::Require(const std::string& flag) { app_.get_option(flag)->required(); }

void Flags::Exclude(const std::string& flag, const std::string& other) {
  app_.get_option(flag)->excludes(other);
}

absl::StatusOr<Command*> ParseArguments(int argc, const char* const* argv,
                                        std::span<const NamedCommand> commands) {
  CLI::App app("Chooses the people whose word of mouth reaches every demographic group.",
               "fairseed");
  app.set_version_flag("--version", FAIRSEED_VERSION);
  app.require_subcommand(0, 1);
  DeclareHelp(app, "",
              "Each command has its own --help. The exit status is 0 when done, 2 for bad input, "
              "75 if trying again\n"
              "may help, 77 if not allowed, 130 if cancelled, and otherwise 1.\n");
  Command* chosen = nullptr;
  for (const NamedCommand& entry : commands) {
    CLI::App* subcommand = app.add_subcommand(entry.name, entry.description);
    subcommand->callback([&] { chosen = entry.command.get(); });
    DeclareHelp(*subcommand, entry.common_flags, "Example:\n  " + entry.example + "\n");
    Flags flags(*subcommand);
    if (entry.command != nullptr) entry.command->Declare(flags);
  }
  if (PrintCompletions(app, argc, argv)) return nullptr;
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    return InvalidArgument(Printable(error.what()), "; see --help, or --help-all for every flag");
  }
  if (chosen == nullptr) return InvalidArgument("name a command; see --help");
  return chosen;
}

}  // namespace fairseed
