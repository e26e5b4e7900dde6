# Makes libraries of the source folders. Most of the compiler's time would go to reading the same headers and
# instantiating the same templates again, so sources compile in a few large units, on a precompiled header.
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
  # GCC 13 and later warn of any returned reference where an argument is a temporary.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference>)
  # GCC otherwise spends a tenth of its time collecting its own garbage. A unit then takes 1 to 2 GB.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1000000>)
  # A project that fetches closim may choose no build type.
  target_compile_options(${target} PRIVATE $<$<OR:$<CONFIG:>,$<CONFIG:Release>>:-O${level}>)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
endfunction()

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(closim_headers OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
closim_compile_options(closim_headers 2)
target_link_libraries(closim_headers PRIVATE fmt::fmt Boost::headers nlohmann_json::nlohmann_json)
target_precompile_headers(closim_headers PRIVATE "${PROJECT_SOURCE_DIR}/base/standard.hpp" <nlohmann/json.hpp>)

# closim_library(NAME FROM folder TO folder [ON name] [APART files...] [LINK libraries...] [DEFINE definitions...])
# makes closim_NAME of those rows of folders.cmake, on top of another such library. Its folders of one level compile
# as one unit, but each folder of level 3 alone, so that no other code takes from its budget for inlining. The files
# named APART are left to the caller, as a main() must be.
function(closim_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FROM;TO;ON" "APART;LINK;DEFINE")
  set(library closim_${name})
  list(TRANSFORM arg_ON PREPEND closim_)
  add_library(${library} STATIC)
  target_link_libraries(${library} PUBLIC ${arg_ON} fmt::fmt Boost::headers nlohmann_json::nlohmann_json
                                   PRIVATE ${arg_LINK})

  list(TRANSFORM CLOSIM_FOLDERS REPLACE " .*" "" OUTPUT_VARIABLE folders)
  list(FIND folders ${arg_FROM} first)
  list(FIND folders ${arg_TO} last)
  foreach(index RANGE ${first} ${last})
    list(GET CLOSIM_FOLDERS ${index} row)
    string(REGEX MATCH "^([^ ]+) +(.)" row "${row}")
    set(folder ${CMAKE_MATCH_1})
    set(level ${CMAKE_MATCH_2})
    set(unit ${library}_O${level})
    if(level STREQUAL 3 OR CLOSIM_SMALL_UNITS)
      string(REPLACE / _ unit closim_unit_${folder})
    endif()
    if(NOT TARGET ${unit})
      add_library(${unit} OBJECT)
      closim_compile_options(${unit} ${level})
      set_target_properties(${unit} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
      target_precompile_headers(${unit} REUSE_FROM closim_headers)
      # GCC 13 and later cannot use it below level 2, which costs only time.
      set_target_properties(${unit} PROPERTIES PCH_WARN_INVALID ${CLOSIM_WERROR})
      target_compile_definitions(${unit} PRIVATE ${arg_DEFINE})
      target_link_libraries(${unit} PRIVATE fmt::fmt Boost::headers nlohmann_json::nlohmann_json ${arg_LINK})
      add_dependencies(${unit} closim_check_includes)
      target_sources(${library} PRIVATE $<TARGET_OBJECTS:${unit}>)
    endif()
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
    foreach(apart IN LISTS arg_APART)
      list(FILTER sources EXCLUDE REGEX "/${apart}$")
    endforeach()
    target_sources(${unit} PRIVATE ${sources})
  endforeach()
endfunction()
