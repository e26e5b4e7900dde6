file(GLOB_RECURSE configs CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/*.yaml")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/configs" "-DOUTPUT=${embedded}"
          "-DPATTERN=*.yaml" "-DNAMESPACE=inline base" -DFUNCTION=embedded_files -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${configs} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  VERBATIM)

if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  set_source_files_properties(parallel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
                              COMPILE_OPTIONS "-fno-sanitize=thread;-DCLOSIM_THREAD_SANITIZER")
endif()

closim_library(base FROM base TO base LINK spdlog::spdlog ${YAML_CPP_LIBRARIES} TBB::tbb Boost::iostreams Iconv::Iconv)
target_sources(closim_base PRIVATE "${embedded}")
closim_compile_options(closim_base 0)
