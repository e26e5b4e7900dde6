# closim_program(NAME SOURCE LIBRARIES...)
function(closim_program name source)
  add_executable(${name} ${source})
  closim_compile_options(${name} 0)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

closim_library(commands FROM sim/study TO tools/commands ON model LINK Eigen3::Eigen Threads::Threads
  DEFINE EIGEN_DONT_VECTORIZE)
if(CLOSIM_PYTHON)
  add_subdirectory(python)
endif()
add_subdirectory(web)
# The sanitizers bring their own allocator.
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  find_package(mimalloc REQUIRED)
  # libstdc++ goes first, so that its forms of `new` are found before mimalloc's.
  set(allocator stdc++ mimalloc)
  set(allocator_source cli/allocator.cpp)
  set(allocator_macro CLOSIM_MIMALLOC)
endif()
closim_library(cli FROM tools/serve TO tools/cli ON commands APART main.cpp allocator.cpp
  LINK closim_web httplib::httplib spdlog::spdlog Threads::Threads DEFINE ${allocator_macro})
closim_program(closim cli/main.cpp closim_cli CLI11::CLI11 ${allocator})
target_sources(closim PRIVATE ${allocator_source})
target_compile_definitions(closim PRIVATE ${allocator_macro})
set_target_properties(closim PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(NOT (CLOSIM_BENCH OR CLOSIM_TESTS OR CLOSIM_FUZZ))
  return()
endif()

# The tests use these three too.
closim_library(checks FROM tools/process TO tools/fuzz ON cli APART main.cpp fuzzer.cpp
  DEFINE RUN_OPENSM="${CMAKE_CURRENT_SOURCE_DIR}/process/run-opensm" MEASUREMENTS="${CMAKE_CURRENT_SOURCE_DIR}/validate"
         FUZZ_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/samples")
closim_program(closim_validate validate/main.cpp closim_checks)

# The entry point compiles in every such build, so that it is linted, but it links only with libFuzzer.
add_library(closim_fuzz_entry OBJECT fuzz/fuzzer.cpp)
closim_compile_options(closim_fuzz_entry 1)
target_link_libraries(closim_fuzz_entry PUBLIC closim_checks)
if(CLOSIM_FUZZ)
  add_executable(closim_fuzz)
  target_link_libraries(closim_fuzz PRIVATE closim_fuzz_entry)
  target_link_options(closim_fuzz PRIVATE -fsanitize=fuzzer)
endif()

if(CLOSIM_BENCH)
  find_library(SIMGRID_LIBRARY simgrid REQUIRED)
  closim_program(simgrid_peer bench/simgrid_peer.cpp closim_base "${SIMGRID_LIBRARY}")
  closim_compile_options(simgrid_peer 2)
  closim_library(suites FROM tools/bench TO tools/bench ON checks APART simgrid_peer.cpp
    DEFINE SOURCE_ROOT="${PROJECT_SOURCE_DIR}" CLOSIM_PROGRAM="$<TARGET_FILE:closim>"
           SIMGRID_PEER="$<TARGET_FILE:simgrid_peer>" PERM_1024="${PROJECT_SOURCE_DIR}/tests/data/htsim/perm_1024.cm")
  closim_program(closim_bench "${PROJECT_BINARY_DIR}/empty.cpp" closim_suites)
  add_dependencies(closim_bench closim simgrid_peer)
endif()
