find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

closim_layer(tools
  cli/catalog_command.cpp
  cli/check_command.cpp
  cli/collective_command.cpp
  cli/command.cpp
  cli/completion_command.cpp
  cli/console.cpp
  cli/design_command.cpp
  cli/export_command.cpp
  cli/mig_command.cpp
  cli/routes_command.cpp
  cli/run_command.cpp
  cli/schema_command.cpp
  cli/size_command.cpp
  cli/slurm_array.cpp
  cli/sweep_command.cpp
  report/bill_text.cpp
  report/csv_rows.cpp
  report/design_text.cpp
  report/diagnosis_text.cpp
  report/fabric_text.cpp
  report/html/axis.cpp
  report/html/chart.cpp
  report/html/design_page.cpp
  report/html/fabric_drawing.cpp
  report/html/history_charts.cpp
  report/html/load_scale.cpp
  report/html/page.cpp
  report/html/result_page.cpp
  report/html/sweep_page.cpp
  report/html/timeline_drawing.cpp
  report/mig_report.cpp
  report/packet_text.cpp
  report/progress_bar.cpp
  report/schema_documents.cpp
  report/size_table.cpp
  report/sweep_text.cpp
  report/table.cpp
  report/terminal.cpp
  report/timeline.cpp
  shell.cpp)
target_link_libraries(closim_tools PUBLIC closim_sim PRIVATE spdlog::spdlog Threads::Threads)

add_executable(closim cli/main.cpp)
closim_compile_options(closim)
target_link_libraries(closim PRIVATE closim_tools CLI11::CLI11)
set_target_properties(closim PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(CLOSIM_BENCH OR CLOSIM_TESTS OR CLOSIM_FUZZ)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
  add_subdirectory(validate)
endif()
