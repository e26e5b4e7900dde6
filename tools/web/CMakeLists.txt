# Bundles the front end into two pages, and makes a library of them. npm works in the build folder, on a copy of the
# sources, and installs only what the pages need.
set(manifests "${CMAKE_CURRENT_SOURCE_DIR}/package.json" "${CMAKE_CURRENT_SOURCE_DIR}/package-lock.json")
add_custom_command(
  OUTPUT packages_installed
  COMMAND "${CMAKE_COMMAND}" -E copy ${manifests} .
  COMMAND npm ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  COMMAND "${CMAKE_COMMAND}" -E touch packages_installed
  DEPENDS ${manifests}
  COMMENT "Installing the front end's packages"
  VERBATIM)

# The folders are named, to leave out the node_modules that the linters and tests install here.
set(sources "${CMAKE_CURRENT_SOURCE_DIR}/build.js" "${CMAKE_CURRENT_SOURCE_DIR}/tsconfig.json")
set(copy_sources COMMAND "${CMAKE_COMMAND}" -E copy ${sources} source)
foreach(folder explorer lessons map mig page saved)
  file(GLOB_RECURSE own CONFIGURE_DEPENDS ${folder}/*.ts ${folder}/*.tsx ${folder}/*.css)
  list(APPEND sources ${own})
  list(APPEND copy_sources
       COMMAND "${CMAKE_COMMAND}" -E copy_directory "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" source/${folder})
endforeach()
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND "${CMAKE_COMMAND}" -E rm -rf source
  COMMAND "${CMAKE_COMMAND}" -E make_directory source
  ${copy_sources}
  COMMAND node source/build.js pages
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${CMAKE_CURRENT_BINARY_DIR}/pages" -DOUTPUT=embedded_files.cpp "-DPATTERN=*.html"
          -DNAMESPACE=serve -DFUNCTION=web_files -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS packages_installed ${sources} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  COMMENT "Bundling the front end"
  VERBATIM)
add_library(closim_web STATIC "${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp")
closim_compile_options(closim_web 0)
