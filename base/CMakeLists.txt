file(GLOB_RECURSE configs CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/*.yaml")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/configs" "-DOUTPUT=${embedded}"
          -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${configs} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")

set_source_files_properties("${embedded}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  set_source_files_properties(parallel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS "-fno-sanitize=thread;-DCLOSIM_THREAD_SANITIZER")
endif()

closim_layer(base
  "${embedded}"
  audit.cpp
  byte_stream.cpp
  catalog.cpp
  csv.cpp
  diagnostics.cpp
  document.cpp
  format.cpp
  input_file.cpp
  json_file.cpp
  line_scanner.cpp
  machine.cpp
  output_file.cpp
  overrides.cpp
  parallel.cpp
  parse_units.cpp
  problems.cpp
  section.cpp
  text.cpp
  unpacker.cpp
  yaml_writer.cpp)
target_link_libraries(closim_base PUBLIC fmt::fmt Boost::headers nlohmann_json::nlohmann_json
  PRIVATE yaml-cpp TBB::tbb ZLIB::ZLIB LibLZMA::LibLZMA)
