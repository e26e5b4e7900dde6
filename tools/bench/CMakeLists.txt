# The tests use this library too.
add_library(closim_process STATIC opensm.cpp process.cpp)
target_compile_definitions(closim_process PRIVATE RUN_OPENSM="${CMAKE_CURRENT_SOURCE_DIR}/run-opensm")
closim_compile_options(closim_process)
target_link_libraries(closim_process PUBLIC closim_tools)
if(NOT CLOSIM_BENCH)
  return()
endif()

find_library(SIMGRID_LIBRARY simgrid REQUIRED)
add_executable(simgrid_peer simgrid_peer.cpp)
closim_compile_options(simgrid_peer)
target_link_libraries(simgrid_peer PRIVATE closim_base "${SIMGRID_LIBRARY}")

add_executable(closim_bench bench.cpp engines_suite.cpp packet_suite.cpp routing_suite.cpp scale_suite.cpp simgrid_suite.cpp
  studies_suite.cpp)
closim_compile_options(closim_bench)
target_link_libraries(closim_bench PRIVATE closim_process)
target_compile_definitions(closim_bench PRIVATE
  CLOSIM_PROGRAM="$<TARGET_FILE:closim>" SIMGRID_PEER="$<TARGET_FILE:simgrid_peer>"
  PERM_1024="${PROJECT_SOURCE_DIR}/tests/data/htsim/perm_1024.cm")
add_dependencies(closim_bench closim simgrid_peer)
