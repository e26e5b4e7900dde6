# One library per folder. A library sees only its own headers and those of the layers it links, so an
# include that points up the list in docs/architecture.md does not compile.

function(closim_compile_options target)
  # Fused multiply-add would make results differ between processors.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -ffp-contract=off
                                           $<$<BOOL:${CLOSIM_WERROR}>:-Werror>)
  # A project that fetches closim may choose no build type.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2>)
endfunction()

function(closim_layer name)
  set(root "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${root}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${name}" "${root}/${name}" SYMBOLIC)
  add_library(closim_${name} STATIC ${ARGN})
  target_include_directories(closim_${name} PUBLIC "${root}")
  set_target_properties(closim_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                  VISIBILITY_INLINES_HIDDEN ON)
  closim_compile_options(closim_${name})
endfunction()
