# Knows nothing of Tomte. One program offloads, by flags that it inherits, and the other does not.
cmake_minimum_required(VERSION 3.16)
project(Offloads C)
find_package(OpenMP REQUIRED)

add_library(offloading INTERFACE)
target_compile_options(offloading INTERFACE -fopenmp-targets=x86_64-pc-linux-gnu)
target_link_libraries(offloading INTERFACE OpenMP::OpenMP_C -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)

add_executable(product ${EXAMPLES}/blocked_product.c)
target_link_libraries(product offloading)
add_executable(runtime ../runtime.c)
target_link_libraries(runtime OpenMP::OpenMP_C)
