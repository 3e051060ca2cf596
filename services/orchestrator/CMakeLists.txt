# Each folder uses only those that are listed after it.
fairseed_service(orchestrator
  SOURCES api/orchestrator.cc

          jobs/admission.cc jobs/column_access.cc jobs/column_use.cc jobs/early_learning.cc
          jobs/janitor.cc jobs/job_runner.cc jobs/job_work.cc jobs/jobs.cc jobs/log_health.cc
          jobs/overtime.cc

          calls/campaign_run.cc
          calls/campaign_scores.cc calls/compare_methods.cc calls/embedding_run.cc
          calls/evaluate_embedding.cc calls/evaluate_seeds.cc calls/find_fair_seeds.cc
          calls/learn_influence.cc calls/middle_course.cc calls/replanning.cc
          calls/review_campaign.cc calls/target_reach.cc jobs/reviewed_job.cc
          calls/train_embedding.cc calls/verdicts.cc

          steps/single_flight.cc steps/reach_messages.cc steps/relay.cc steps/score_seeds.cc steps/shards.cc
          steps/steps.cc steps/workers.cc

          catalog/append_version.cc catalog/catalog.cc catalog/embedding_import.cc
          catalog/erase_people.cc catalog/learnings.cc
          catalog/erased_people.cc catalog/graph_import.cc catalog/kept_results.cc
          catalog/stored.cc catalog/tracer.cc catalog/upload_buffer.cc
  PUBLIC fairseed::access fairseed::common fairseed::job_store
  PRIVATE fairseed::embedding_model fairseed::io fairseed::report)
