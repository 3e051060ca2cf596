#include "cli/shared_flags.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "cli/option_names.h"
#include "lib/graph/names.h"

namespace fairseed {

void DeclareFilter(
    Flags& flags, const std::string& flag,
    const std::function<google::protobuf::RepeatedPtrField<v1::PeopleFilter>*()>& filters,
    const std::string& help) {
  const auto take = [filters](const std::string& text) {
    std::string column;
    std::string value;
    if (!SplitPair(text, column, value)) return false;
    const auto known = std::ranges::find_if(
        *filters(), [&](auto& filter) { return SameName(filter.attribute(), column); });
    v1::PeopleFilter& filter = known == filters()->end() ? *filters()->Add() : *known;
    filter.set_attribute(column);
    filter.add_values(value);
    return true;
  };
  flags.Custom(flag, "COLUMN=VALUE", Flags::Values::kRepeated, take, help + "; may be repeated");
}

void DeclareEmbeddingFlags(Flags& flags, google::protobuf::Message& request,
                           const std::function<v1::EmbeddingOptions*()>& options,
                           bool with_preset) {
  flags.Heading("Embedding (defaults follow from the preset and the graph's size)");
  if (with_preset) flags.Field("--preset", request, "embedding.preset", "The model");
  const auto beta = [options](const std::string& text) {
    v1::EmbeddingOptions::Beta& entry = *options()->add_betas();
    std::string weight;
    double value = 0;
    if (!SplitPair(text, *entry.mutable_attribute(), weight) || !absl::SimpleAtod(weight, &value))
      return false;
    entry.set_beta(value);
    return true;
  };
  flags.Custom("--beta", "COLUMN=WEIGHT", Flags::Values::kList, beta,
               "The weight of an attribute's critic");
  flags.Field("--embedding", request, "embedding.stored",
              "The name of a stored embedding, to train none");
  flags.Field("--training-threads", request, "embedding.threads",
              "The most threads (default: all); the result is the same for any");
  for (const auto& [field, help] : std::initializer_list<std::pair<std::string, const char*>>{
           {"ablation", "A row of the ELAINE paper's Table III"},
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
           {"walks_per_node", "For walk input and node2vec"},
           {"walk_length", "In steps, for walk input and node2vec"},
           {"row_entries", "The most visited people that a row of walks keeps"},
           {"sampled_zeros", "The columns that stand for a row's zeros in a step"},
           {"roles", "Add the six role features"},
           {"variational", "Train a variational autoencoder"},
           {"edge_attributes", "How numeric edge columns are used"},
           {"edge_columns", "Which edge columns are attributes"},
           {"edge_hidden_units", "In the edge decoder; 0 for no hidden layer"},
           {"observed_weight", "Of a non-zero entry's loss"},
           {"edge_weight", "Of the edge attributes' loss"},
           {"kl_weight", "Of the KL divergence"},
           {"l1_weight", "Of the L1 norm"},
           {"l2_weight", "Of the squared L2 norm"},
           {"first_order_weight", "Of sdne's first-order term"},
           {"p", "node2vec's return parameter"},
           {"q", "node2vec's in-out parameter"},
           {"window", "node2vec's most steps between a person and their context"},
           {"katz_decay", "hope's Katz beta, times the graph's largest singular value"}}) {
    flags.Field(FlagFor(field), request, "embedding." + field, help);
  }
}

}  // namespace fairseed
