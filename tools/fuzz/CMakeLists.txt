# The tests feed these targets too.
add_library(closim_fuzz_targets STATIC targets.cpp)
closim_compile_options(closim_fuzz_targets)
target_compile_definitions(closim_fuzz_targets PRIVATE FUZZ_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
target_link_libraries(closim_fuzz_targets PUBLIC closim_process)

add_library(closim_fuzz_entry OBJECT fuzzer.cpp)
closim_compile_options(closim_fuzz_entry)
target_link_libraries(closim_fuzz_entry PUBLIC closim_fuzz_targets)
if(CLOSIM_FUZZ)
  add_executable(closim_fuzz)
  target_link_libraries(closim_fuzz PRIVATE closim_fuzz_entry)
  target_link_options(closim_fuzz PRIVATE -fsanitize=fuzzer)
endif()
