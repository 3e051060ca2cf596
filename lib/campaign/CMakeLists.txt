fairseed_library(campaign
  SOURCES assumptions.cc campaign.cc contender.cc convert.cc embedding_options.cc findings.cc
          inference.cc learning.cc marks.cc method_table.cc objective_table.cc own_seeds.cc
          people_lists.cc quotas.cc scenario.cc selection_options.cc training.cc warning.cc
          adoptions.cc timeline.cc
          methods/degree.cc methods/fair_embedding.cc methods/fair_embedding_greedy.cc
          methods/greedy.cc methods/normal_embedding.cc methods/optimize.cc methods/random.cc
          methods/top_referrers.cc
  PUBLIC fairseed::embedding_options fairseed::inference fairseed::learning
         fairseed::proto fairseed::selection
  PRIVATE absl::flat_hash_map absl::flat_hash_set)
fairseed_glue(fairseed_campaign)
