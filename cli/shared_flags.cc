#include "cli/shared_flags.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"

namespace fairseed {

void DeclareCommonFlags(Flags& flags, google::protobuf::Message& request, bool& json) {
  flags.Field("--group", request, "group_attributes",
              "Columns of the node table whose values are the groups; numbers if it has no header");
  flags.Field("--random-seed", request, "random_seed",
              "Equal seeds give equal results (default: 1)");
  flags.Switch("--json", json, "Print the reply as JSON, and nothing else");
}

void DeclareModelFlags(Flags& flags, google::protobuf::Message& request,
                       v1::DiffusionOptions& diffusion) {
  flags.Heading("Model");
  const auto model = [&diffusion](const std::string& name) {
    const bool threshold = absl::EqualsIgnoreCase(name, "lt");
    diffusion.set_model(threshold ? v1::DIFFUSION_MODEL_LINEAR_THRESHOLD
                                  : v1::DIFFUSION_MODEL_INDEPENDENT_CASCADE);
    return threshold || absl::EqualsIgnoreCase(name, "ic");
  };
  flags.Custom("--model", "ic|lt", false, model,
               "Independent cascade (default) or linear threshold");
  flags.Field("--probability", diffusion, "probability",
              "For every edge (default: the edge table's, or else 1 / in-degree)");
  flags.Switch(
      "--weighted-cascade", [&diffusion] { diffusion.set_weighted_cascade(true); },
      "Use 1 / in-degree even if the edge table has probabilities");
  flags.Exclude("--probability", "--weighted-cascade");
  flags.Field("--cascades", request, "simulation.cascades", "Run exactly this many cascades");
  flags.Field(
      "--half-width", request, "simulation.half_width",
      "Simulate until the intervals are this narrow, as a fraction (default: at most 0.002)");
  flags.Exclude("--cascades", "--half-width");
}

void DeclareEmbeddingFlags(Flags& flags, google::protobuf::Message& request,
                           const std::function<v1::EmbeddingOptions*()>& options) {
  flags.Heading("Embedding (defaults follow from the preset and the graph's size)");
  const auto beta = [options](const std::string& text) {
    const size_t equals = text.rfind('=');
    double value = 0;
    if (equals == std::string::npos || !absl::SimpleAtod(text.substr(equals + 1), &value)) {
      return false;
    }
    v1::EmbeddingOptions::Beta& entry = *options()->add_betas();
    entry.set_attribute(text.substr(0, equals));
    entry.set_beta(value);
    return true;
  };
  flags.Custom("--beta", "COLUMN=WEIGHT", true, beta, "The weight of an attribute's critic");
  flags.Field("--training-threads", request, "embedding.threads",
              "Default: 1; another count may round differently");
  for (const auto& [field, help] : std::initializer_list<std::pair<std::string, const char*>>{
           {"preset", "The model's terms"},
           {"device", "auto, cpu, cuda or cuda:N"},
           {"dimensions", "The length of a person's vector"},
           {"hidden_layers", "The encoder's widths"},
           {"loss", "The reconstruction loss"},
           {"epochs", "Of the last phase"},
           {"pretrain_epochs", "Of the autoencoder, before any critic"},
           {"critic_epochs", "Of the critics alone"},
           {"critic_steps", "For each step of the autoencoder"},
           {"batch_size", "Nodes or edges in a step"},
           {"learning_rate", "Adam's, at the start"},
           {"input", "What describes a person to the encoder"},
           {"walks_per_node", "For walk input"},
           {"walk_length", "For walk input"},
           {"roles", "Add the six role features"},
           {"variational", "Train a variational autoencoder"},
           {"edge_attributes", "How numeric edge columns are used"},
           {"edge_columns", "Which edge columns are attributes"},
           {"edge_hidden_units", "In the edge decoder; 0 for no hidden layer"},
           {"observed_weight", "Of a non-zero entry's loss"},
           {"edge_weight", "Of the edge attributes' loss"},
           {"kl_weight", "Of the KL divergence"},
           {"l1_weight", "Of the L1 norm"},
           {"l2_weight", "Of the squared L2 norm"}}) {
    std::string flag = "--" + field;
    std::ranges::replace(flag, '_', '-');
    flags.Field(flag, request, "embedding." + field, help);
  }
}

}  // namespace fairseed
