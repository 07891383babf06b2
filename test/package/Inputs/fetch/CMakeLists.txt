cmake_minimum_required(VERSION 3.25)
project(FetchesTomte C)
find_package(Git REQUIRED)

# From here on the machine seems to have the C compiler and nothing else.
set(CMAKE_FIND_ROOT_PATH ${CMAKE_CURRENT_SOURCE_DIR})
foreach(kind PROGRAM INCLUDE LIBRARY)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

include(FetchContent)
FetchContent_Declare(Tomte GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(Tomte)
add_executable(product ${tomte_SOURCE_DIR}/examples/blocked_product.c)
target_link_libraries(product Tomte::OpenMP)
add_executable(runtime ../runtime.c)
target_link_libraries(runtime Tomte::OpenMP)
