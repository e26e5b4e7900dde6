# The tests use this library too.
add_library(closim_validation STATIC steps.cpp sweeps.cpp)
target_compile_definitions(closim_validation PRIVATE MEASUREMENTS="${CMAKE_CURRENT_SOURCE_DIR}")
closim_compile_options(closim_validation)
target_link_libraries(closim_validation PUBLIC closim_tools)

add_executable(closim_validate main.cpp)
closim_compile_options(closim_validate)
target_link_libraries(closim_validate PRIVATE closim_validation)
