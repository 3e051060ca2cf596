fairseed_test(services
  SOURCES access_test.cc append_test.cc baselines_test.cc calls_test.cc campaigns_test.cc columns_test.cc
          embeddings_test.cc erasure_test.cc fixture.cc forecast_test.cc golden_test.cc
          graphs_test.cc inference_test.cc jobs_test.cc learning_test.cc limits_test.cc log_columns_test.cc
          replanning_test.cc reports_test.cc review_test.cc scoring_test.cc sharing_test.cc
          sizing_test.cc workers_test.cc
  LIBRARIES fairseed::embedded fairseed::io fairseed::sweep fairseed::oracles)
