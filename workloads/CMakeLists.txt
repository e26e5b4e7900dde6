closim_layer(workloads
  collectives/algorithms.cpp
  collectives/collective_job.cpp
  collectives/direct.cpp
  collectives/ring.cpp
  job.cpp
  placement.cpp
  program.cpp
  traffic.cpp
  traffic_cm.cpp
  traffic_csv.cpp
  training/cost_model.cpp
  training/model.cpp
  training/schedule.cpp
  training/stage_program.cpp
  training/training_job.cpp
  training/training_spec.cpp)
target_link_libraries(closim_workloads PUBLIC closim_topology)
