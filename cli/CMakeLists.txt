fairseed_program(fairseed
  SOURCES campaign_commands.cc campaign_flags.cc compare_command.cc completion_command.cc connection.cc
          embed_command.cc flags.cc generate_command.cc graph_files.cc id_files.cc job_command.cc learn_command.cc main.cc
          option_names.cc progress_display.cc result_files.cc score_command.cc session.cc
          shared_flags.cc store_commands.cc token_command.cc
  LIBRARIES absl::cleanup CLI11::CLI11 fairseed::access fairseed::embedded fairseed::help
            fairseed::io fairseed::learning fairseed::report indicators::indicators OpenSSL::Crypto)
