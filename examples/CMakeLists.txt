# A project that uses closim: the installed one, or with -DCLOSIM_URL=... one that it fetches and builds.
cmake_minimum_required(VERSION 3.22)
project(closim_example LANGUAGES CXX)

if(CLOSIM_URL)
  include(FetchContent)
  FetchContent_Declare(closim GIT_REPOSITORY "${CLOSIM_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(closim)
elseif(NOT TARGET closim::closim)
  find_package(closim 0.1 REQUIRED)
endif()

add_executable(oversubscription oversubscription.cpp)
target_link_libraries(oversubscription PRIVATE closim::closim)
