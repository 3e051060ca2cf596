#include "lib/rpc/log.h"

#include <atomic>
#include <cstdio>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink_registry.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "google/protobuf/json/json.h"
#include "google/protobuf/struct.pb.h"
#include "lib/rpc/status.h"

namespace fairseed {
namespace {

std::atomic<const std::string*> service_name = nullptr;

std::string JsonText(std::string_view text) {
  google::protobuf::Value value;
  value.set_string_value(FitForWire(text));
  std::string json;
  google::protobuf::json::MessageToJsonString(value, &json).IgnoreError();
  return json;
}

class LibrarySink final : public absl::LogSink {
  void Send(const absl::LogEntry& entry) override {
    if (entry.log_severity() < absl::LogSeverity::kWarning) return;
    Log("library warning", {{"text", entry.text_message()}});
  }
};

}  // namespace

void SilenceLibraries() {
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
}

void StartLogging(std::string service) {
  SilenceLibraries();
  service_name = new std::string(std::move(service));
  static auto* const sink = new LibrarySink;
  absl::AddLogSink(sink);
}

void Log(std::string_view event, std::initializer_list<LogField> fields) {
  const std::string* service = service_name;
  if (service == nullptr) return;
  std::string line = absl::StrCat(
      R"({"time":")", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone()),
      R"(","service":)", JsonText(*service), R"(,"event":)", JsonText(event));
  for (const auto& [name, value] : fields) {
    if (const double* number = std::get_if<double>(&value)) {
      absl::StrAppend(&line, ",\"", name, "\":", *number);
    } else if (const auto text = std::get<std::string_view>(value); !text.empty()) {
      absl::StrAppend(&line, ",\"", name, "\":", JsonText(text));
    }
  }
  line += "}\n";
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace fairseed
