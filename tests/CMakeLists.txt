find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Boost REQUIRED CONFIG COMPONENTS graph)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(closim_tests ${sources})
target_include_directories(closim_tests PRIVATE . "${PROJECT_SOURCE_DIR}")
# The work is done in the libraries, and test code compiles three times as fast unoptimized.
target_compile_options(closim_tests PRIVATE -O0)
target_precompile_headers(closim_tests PRIVATE support/cli.hpp support/scenarios.hpp)
set_source_files_properties(support/reference_solver.cpp PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(support/main.cpp support/reference_solver.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
# Each folder's tests compile as one unit.
set_target_properties(closim_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  if(NOT source MATCHES "/(main|reference_solver).cpp$" AND source MATCHES "([^/]+)/[^/]+$")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
  endif()
endforeach()
target_compile_definitions(closim_tests PRIVATE
  REFERENCE_DATA="${PROJECT_SOURCE_DIR}/../shared/reference"
  TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" CLOSIM_PROGRAM="$<TARGET_FILE:closim>")
target_link_libraries(closim_tests PRIVATE closim_api closim_checks rapidcheck Boost::graph
  $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
add_dependencies(closim_tests closim)

include(Catch)
catch_discover_tests(closim_tests PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped, for lack of")

# The tests that are scripts take longest, so they start first.
function(closim_start_scripts_first)
  get_directory_property(scripts TESTS)
  set_tests_properties(${scripts} PROPERTIES COST 1000)
endfunction()
cmake_language(DEFER CALL closim_start_scripts_first)

add_test(NAME "install: old tools" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install/try-old-tools" "${PROJECT_SOURCE_DIR}")
foreach(way prefix deb fetch)
  add_test(NAME "install: ${way}"
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install/try-install" ${way} "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
endforeach()
set_tests_properties("install: prefix" "install: deb" PROPERTIES RESOURCE_LOCK install_manifest)
# These need the wheel, which `tools/dev test` builds first.
if(CLOSIM_PYTHON)
  foreach(way bare git tests)
    add_test(NAME "python: ${way}"
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install/try-wheel" ${way} "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  endforeach()
endif()

# These drive Chromium, and need the packages that `tools/dev test` installs.
file(GLOB scripts CONFIGURE_DEPENDS web/*.test.js)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME_WE)
  add_test(NAME "browser: ${name}" COMMAND node "${script}")
  set_tests_properties("browser: ${name}" PROPERTIES ENVIRONMENT "CLOSIM_PROGRAM=$<TARGET_FILE:closim>" TIMEOUT 900)
endforeach()

file(GLOB pages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/README.md"
     "${PROJECT_SOURCE_DIR}/docs/*.md" "${PROJECT_SOURCE_DIR}/docs/reference/*.md")
foreach(page IN LISTS pages)
  file(READ "${PROJECT_SOURCE_DIR}/${page}" text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${page}")
  if(text MATCHES "```(console|sh\n([^`]*\n)?(build/)?closim )")
    add_test(NAME "manual: ${page}"
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/docs/run-page" $<TARGET_FILE:closim> "${PROJECT_SOURCE_DIR}/${page}")
  endif()
endforeach()
