function(fairseed_service name)
  fairseed_library(${name} ${ARGN})
  fairseed_glue(fairseed_${name})
endfunction()

fairseed_service(common
  SOURCES common/cache.cc common/gate.cc common/remote_source.cc common/resources.cc
          common/sample_messages.cc common/tenant_scheduler.cc common/time_slices.cc common/worker.cc common/workspace.cc
  PUBLIC fairseed::artifacts fairseed::campaign fairseed::rpc
  PRIVATE TBB::tbb)
target_compile_definitions(fairseed_common PUBLIC FAIRSEED_VERSION="${PROJECT_VERSION}")

fairseed_service(service_main
  SOURCES common/service_main.cc
  PUBLIC fairseed::common
  PRIVATE CLI11::CLI11 fairseed::help)

fairseed_service(simulator SOURCES simulator/simulator.cc PUBLIC fairseed::common)
fairseed_service(selector SOURCES selector/relayed_source.cc selector/selector.cc PUBLIC fairseed::common)
fairseed_service(trainer
  SOURCES trainer/inferring.cc trainer/learning.cc trainer/run_metrics.cc trainer/scoring.cc
          trainer/trainer.cc trainer/training.cc
  PUBLIC fairseed::common
  PRIVATE fairseed::embedding_on_demand)
add_subdirectory(orchestrator)
fairseed_service(embedded
  SOURCES embedded/embedded.cc embedded/programs.cc
  PUBLIC fairseed::orchestrator fairseed::selector fairseed::simulator fairseed::trainer
  PRIVATE fairseed::service_main)

foreach(service IN ITEMS orchestrator selector simulator trainer)
  fairseed_program(fairseed-${service}
    SOURCES ${service}/main.cc LIBRARIES fairseed::${service} fairseed::service_main)
endforeach()
