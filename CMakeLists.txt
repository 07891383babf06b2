cmake_minimum_required(VERSION 3.25)
project(Tomte VERSION 0.2.0 DESCRIPTION "An OpenMP runtime for hosts and GPUs" LANGUAGES C ASM)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(TomteTargets)

add_subdirectory(runtime)
add_subdirectory(offload)
add_subdirectory(offload/device)
add_subdirectory(tools)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(python)
endif()
include(cmake/package.cmake)

option(TOMTE_TESTS "Set up the test suites" ${PROJECT_IS_TOP_LEVEL})
if(TOMTE_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

include(cmake/package/summary.cmake)
