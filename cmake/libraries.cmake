# Makes a library of each source folder: sim/flow becomes closim_sim_flow. Most of the compiler's time would go to
# reading the same headers again, so a folder's sources compile as one unit, and the common headers are precompiled.
include("${CMAKE_CURRENT_LIST_DIR}/folders.cmake")

file(GLOB_RECURSE checked CONFIGURE_DEPENDS base/*pp topology/*pp workloads/*pp sim/*pp tools/*pp)
list(FILTER checked EXCLUDE REGEX "/tools/web/node_modules/")
add_custom_command(
  OUTPUT includes_checked
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${CMAKE_CURRENT_LIST_DIR}/check_includes.cmake"
  COMMAND "${CMAKE_COMMAND}" -E touch includes_checked
  DEPENDS ${checked} cmake/folders.cmake cmake/check_includes.cmake
  COMMENT "Checking the order of includes")
add_custom_target(closim_check_includes DEPENDS includes_checked)

# The sources that the build writes. The linter needs them too.
add_custom_target(closim_generated)

function(closim_compile_options target level)
  # Fused multiply-add would make results differ between processors.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -ffp-contract=off
                                           $<$<BOOL:${CLOSIM_WERROR}>:-Werror>)
  # GCC otherwise spends a tenth of its time collecting its own garbage. A unit then takes about 1 GB.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1000000>)
  # A project that fetches closim may choose no build type.
  target_compile_options(${target} PRIVATE $<$<OR:$<CONFIG:>,$<CONFIG:Release>>:-O${level}>)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# The precompiled headers. Folders that write JSON use the second set.
foreach(set plain json)
  file(CONFIGURE OUTPUT ${set}_headers.cpp CONTENT "")
  add_library(closim_${set}_headers OBJECT "${PROJECT_BINARY_DIR}/${set}_headers.cpp")
  closim_compile_options(closim_${set}_headers 2)
  target_link_libraries(closim_${set}_headers PRIVATE fmt::fmt Boost::headers nlohmann_json::nlohmann_json)
  target_precompile_headers(closim_${set}_headers PRIVATE "${PROJECT_SOURCE_DIR}/base/standard.hpp"
    "$<$<STREQUAL:${set},json>:<nlohmann/json.hpp$<ANGLE-R>>")
endforeach()

# closim_folder(FOLDER [JSON] [APART files...] [LINK libraries...]), in the order of folders.cmake. Each library links
# the one before. The files named APART are left to the caller, as a main() must be.
function(closim_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg JSON "" "APART;LINK")
  string(REPLACE / _ target closim_${folder})
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  foreach(name IN LISTS arg_APART)
    list(FILTER sources EXCLUDE REGEX "/${name}$")
  endforeach()
  add_library(${target} STATIC ${sources})
  string(REGEX MATCH ";${folder} +([0-3g])" row ";${CLOSIM_FOLDERS}")
  closim_compile_options(${target} ${CMAKE_MATCH_1})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set(headers closim_plain_headers)
  if(arg_JSON)
    set(headers closim_json_headers)
  endif()
  target_precompile_headers(${target} REUSE_FROM ${headers})
  add_dependencies(${target} closim_check_includes)
  get_property(previous GLOBAL PROPERTY CLOSIM_LAST_FOLDER)
  target_link_libraries(${target} PUBLIC ${previous} fmt::fmt Boost::headers nlohmann_json::nlohmann_json
                                  PRIVATE ${arg_LINK})
  set_property(GLOBAL PROPERTY CLOSIM_LAST_FOLDER ${target})
endfunction()
