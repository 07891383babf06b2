# Knows nothing of Tomte, and uses OpenMP in each of the ways that projects do.
cmake_minimum_required(VERSION 3.16)
project(FindsOpenMP C Fortran)
find_package(OpenMP 4.5 REQUIRED)
# find_package passes a compiler whose version of OpenMP it could not learn.
if(NOT OpenMP_C_SPEC_DATE OR NOT OpenMP_Fortran_SPEC_DATE)
  message(FATAL_ERROR "The version of OpenMP is unknown")
endif()

add_executable(by_target ../runtime.c)
target_link_libraries(by_target OpenMP::OpenMP_C)

add_executable(by_flags ../runtime.c)
target_compile_options(by_flags PRIVATE ${OpenMP_C_FLAGS})
target_link_libraries(by_flags ${OpenMP_C_FLAGS})

add_executable(in_fortran team.f90)
target_link_libraries(in_fortran OpenMP::OpenMP_Fortran)
