closim_layer(sim
  edge_router.cpp
  executor/deadlock.cpp
  executor/executor.cpp
  executor/gatherings.cpp
  fault_timeline.cpp
  flow/filling.cpp
  flow/flow.cpp
  flow/flow_engine.cpp
  flow/flow_mapper.cpp
  flow/flow_meter.cpp
  flow/flow_network.cpp
  flow/max_min.cpp
  flow/relaxation.cpp
  link_loads.cpp
  network_spec.cpp
  partitions.cpp
  results/congestion.cpp
  results/effective_bisection.cpp
  results/fabric_summary.cpp
  results/job_result.cpp
  results/result_json.cpp
  results/route_report.cpp
  scenario.cpp
  simulation.cpp
  transport.cpp)
target_link_libraries(closim_sim PUBLIC closim_workloads Boost::headers nlohmann_json::nlohmann_json)
set_source_files_properties(results/result_json.cpp PROPERTIES
  COMPILE_DEFINITIONS CLOSIM_VERSION="${PROJECT_VERSION}")
