# The installed library. It holds the layers, and exports only what closim/closim.hpp declares.
add_library(closim_api SHARED api.cpp)
add_library(closim::closim ALIAS closim_api)
closim_compile_options(closim_api 1)
target_compile_features(closim_api INTERFACE cxx_std_17)
target_include_directories(closim_api PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
target_link_libraries(closim_api PRIVATE closim_model)
target_link_options(closim_api PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(closim_api PROPERTIES
  OUTPUT_NAME closim EXPORT_NAME closim VERSION "${PROJECT_VERSION}" SOVERSION "${PROJECT_VERSION_MAJOR}")
