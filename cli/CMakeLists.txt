fairseed_program(fairseed
  SOURCES campaign_commands.cc flags.cc generate_command.cc main.cc print.cc progress_display.cc
          session.cc shared_flags.cc text_table.cc
  LIBRARIES absl::log_globals absl::log_initialize CLI11::CLI11 fairseed::embedded fairseed::io
            fairseed::service_main indicators::indicators)
