fairseed_program(fairseed
  SOURCES campaign_commands.cc campaign_flags.cc embedding_commands.cc flags.cc generate_command.cc
          job_command.cc main.cc progress_display.cc session.cc session_options.cc shared_flags.cc
  LIBRARIES absl::log_globals absl::log_initialize CLI11::CLI11 fairseed::embedded fairseed::io
            fairseed::report fairseed::service_main indicators::indicators)
