#include "lib/embedding/options.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/status_macros.h"
#include "lib/base/text.h"
#include "lib/graph/groups.h"

namespace fairseed {
namespace {

constexpr std::string_view kPresetNames[] = {"autoencoder", "adversarial", "elaine",
                                             "fair-elaine", "gf",          "sdne",
                                             "hope",        "node2vec",    "spectral"};
// The limits only keep out typing errors and sizes that no machine could train.
constexpr int kMaxWidth = 4096;
constexpr size_t kMaxHiddenLayers = 8;
constexpr int kMaxEpochs = 1'000'000;
constexpr int kMaxWeight = 1'000'000;

constexpr NumericTrainOption kNumericOptions[] = {
    {"walks_per_node", &TrainOptions::walks_per_node, 1, 100'000},
    {"walk_length", &TrainOptions::walk_length, 1, 100},
    {"row_entries", &TrainOptions::row_entries, 1, kMaxWidth},
    {"sampled_zeros", &TrainOptions::sampled_zeros, 1, 65'536},
    {"first_order_weight", &TrainOptions::first_order_weight, 0, kMaxWeight},
    {"dimensions", &TrainOptions::dimensions, 1, kMaxWidth},
    {"edge_hidden_units", &TrainOptions::edge_hidden_units, 0, kMaxWidth},
    {"observed_weight", &TrainOptions::observed_weight, 1, kMaxWeight},
    {"edge_weight", &TrainOptions::edge_weight, 0, kMaxWeight},
    {"kl_weight", &TrainOptions::kl_weight, 0, kMaxWeight},
    {"l1_weight", &TrainOptions::l1_weight, 0, kMaxWeight},
    {"l2_weight", &TrainOptions::l2_weight, 0, kMaxWeight},
    {"batch_size", &TrainOptions::batch_size, 1, kMaxBatchSize},
    {"epochs", &TrainOptions::epochs, 1, kMaxEpochs},
    {"pretrain_epochs", &TrainOptions::pretrain_epochs, 0, kMaxEpochs},
    {"critic_epochs", &TrainOptions::critic_epochs, 0, kMaxEpochs},
    {"critic_steps", &TrainOptions::critic_steps, 1, 100},
    {"learning_rate", &TrainOptions::learning_rate, 0, kMaxWeight},
    // A step of a walk takes up to a few times q or 1 / q tries.
    {"p", &TrainOptions::p, 0.01, 100},
    {"q", &TrainOptions::q, 0.01, 100},
    {"window", &TrainOptions::window, 1, 100},
    {"katz_decay", &TrainOptions::katz_decay, 0.001, 0.9},  // The series diverges at 1.
};

absl::Status InRange(std::string_view name, std::optional<double> value, double least,
                     double most) {
  if (!value || (*value >= least && *value <= most)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is %g; it must be from %.10g to %.10g", name, *value, least, most));
}

absl::Status ValidateSensitive(const TrainOptions& options) {
  if (!HasCritics(options.preset)) return absl::OkStatus();
  if (options.sensitive.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the preset ", PresetName(options.preset), " needs a group column to hide"));
  }
  FS_RETURN_IF_ERROR(
      InRange("the number of group columns", options.sensitive.size(), 1, kMaxGroupAttributes));
  std::set<std::string> names;
  for (const SensitiveAttribute& attribute : options.sensitive) {
    FS_RETURN_IF_ERROR(InRange("beta", attribute.beta, 0, kMaxWeight));
    if (!names.insert(absl::AsciiStrToLower(attribute.name)).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("the group column ", Quoted(attribute.name), " is named twice"));
    }
  }
  return absl::OkStatus();
}

bool IsReserved(std::string_view name) {
  return name == kProbabilityColumn || name == kSharesColumn || name == kExposuresColumn ||
         name == kWeightColumn;
}

}  // namespace

std::string_view PresetName(Preset preset) { return kPresetNames[static_cast<size_t>(preset)]; }

bool Uses(Preset preset, std::string_view option) {
  const auto among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, option) != names.end();
  };
  if (among({"preset", "device", "threads", "dimensions"})) return true;
  switch (preset) {
    case Preset::kGf:
      return among({"epochs", "learning_rate", "l2_weight"});
    case Preset::kHope:
      return option == "katz_decay";
    case Preset::kNode2Vec:
      return among(
          {"epochs", "learning_rate", "walks_per_node", "walk_length", "p", "q", "window"});
    case Preset::kSpectral:
      return false;
    default:
      return !among({"katz_decay", "p", "q", "window"});
  }
}

std::span<const NumericTrainOption> NumericTrainOptions() { return kNumericOptions; }

absl::Status ValidateTrainOptions(const TrainOptions& options, const Graph& graph) {
  FS_RETURN_IF_ERROR(ValidateSensitive(options));
  FS_RETURN_IF_ERROR(ParseDevice(options.device).status());
  FS_RETURN_IF_ERROR(InRange("threads", options.threads, 0, 1024));
  for (const NumericTrainOption& option : kNumericOptions) {
    const auto value = [&](auto field) -> std::optional<double> { return options.*field; };
    FS_RETURN_IF_ERROR(
        InRange(option.name, std::visit(value, option.field), option.least, option.most));
  }
  FS_RETURN_IF_ERROR(
      InRange("the number of hidden_layers", options.hidden_layers.size(), 0, kMaxHiddenLayers));
  for (const int width : options.hidden_layers) {
    FS_RETURN_IF_ERROR(InRange("a width in hidden_layers", width, 1, kMaxWidth));
  }
  if (options.learning_rate == 0.0) {
    return absl::InvalidArgumentError("learning_rate is 0; it must be above 0");
  }

  if (options.preset == Preset::kHope && options.dimensions.value_or(2) % 2 != 0) {
    return absl::InvalidArgumentError(
        "hope joins a source and a target vector, so its dimensions must be even");
  }

  // Their dense decompositions take time in the cube of this, and cannot be interrupted.
  if (options.preset == Preset::kHope || options.preset == Preset::kSpectral)
    FS_RETURN_IF_ERROR(InRange("dimensions", options.dimensions.value_or(1), 1, 1024));

  if (graph.num_arcs() == 0) {
    return absl::InvalidArgumentError("the graph has no edges to learn an embedding from");
  }
  FS_ASSIGN_OR_RETURN(const auto columns, EdgeAttributeColumns(graph, options.edge_columns));
  if (columns.empty() &&
      options.edge_attributes.value_or(EdgeAttributeUse::kNone) != EdgeAttributeUse::kNone) {
    return absl::InvalidArgumentError(
        "the ablations na-elaine and elaine, and edge_attributes other than none, need edge "
        "attributes, and the graph has none; add numeric columns to the edge table, or use the "
        "ablation vae-ho-roles, which is the same model without them");
  }
  if (!HasCritics(options.preset)) return absl::OkStatus();
  for (const SensitiveAttribute& attribute : options.sensitive) {
    FS_ASSIGN_OR_RETURN(const Groups groups, MakeGroups(graph, {&attribute.name, 1}));
    const auto known = [](const Group& group) { return group.kind != Group::Kind::kUnknown; };
    if (std::ranges::count_if(groups.list, known) < 2) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the column ", Quoted(attribute.name), " has one value, so there is nothing to hide"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<const EdgeColumn*>> EdgeAttributeColumns(
    const Graph& graph, const std::vector<std::string>& names) {
  const auto has_number = [](const EdgeColumn& column) {
    return std::ranges::any_of(column.values, [](float value) { return std::isfinite(value); });
  };
  std::set<const EdgeColumn*> chosen;
  for (const std::string& name : names) {
    const EdgeColumn* column = graph.FindEdgeColumn(name);
    if (column == nullptr) {
      return absl::InvalidArgumentError(absl::StrCat("unknown edge column ", Quoted(name)));
    }
    if (!has_number(*column)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the edge column ", Quoted(name), " is blank on every edge"));
    }
    chosen.insert(column);
  }
  if (names.empty()) {
    for (const EdgeColumn& column : graph.edge_columns()) {
      if (!IsReserved(column.name) && has_number(column)) chosen.insert(&column);
    }
  }
  return std::vector<const EdgeColumn*>(chosen.begin(), chosen.end());
}

TrainOptions WithAblation(TrainOptions options, Ablation row) {
  if (!options.variational) options.variational = row >= Ablation::kVae;
  if (!options.input) {
    options.input = row >= Ablation::kVaeHo ? InputRows::kWalks : InputRows::kAdjacency;
  }
  if (!options.roles) options.roles = row >= Ablation::kVaeHoRoles;
  options.edge_attributes = options.edge_attributes.value_or(
      row == Ablation::kElaine     ? EdgeAttributeUse::kDecoder
      : row == Ablation::kNaElaine ? EdgeAttributeUse::kNodeAggregated
                                   : EdgeAttributeUse::kNone);
  return options;
}

absl::StatusOr<DeviceRequest> ParseDevice(std::string_view text) {
  if (text == "auto") return DeviceRequest{.kind = DeviceRequest::Kind::kAuto};
  if (text == "cpu") return DeviceRequest{.kind = DeviceRequest::Kind::kCpu};
  DeviceRequest request{.kind = DeviceRequest::Kind::kCuda};
  if (text == "cuda") return request;
  constexpr std::string_view kPrefix = "cuda:";
  if (text.starts_with(kPrefix)) {
    const std::string_view digits = text.substr(kPrefix.size());
    if (std::ranges::all_of(digits, absl::ascii_isdigit) &&
        absl::SimpleAtoi(digits, &request.index)) {
      return request;
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown device ", Quoted(text), ": use auto, cpu, cuda or cuda:N"));
}

}  // namespace fairseed
