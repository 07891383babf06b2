# Builds a project with Tomte, without editing it:
#   cmake -DCMAKE_PROJECT_INCLUDE=PREFIX/lib/cmake/Tomte/UseTomte.cmake ...
include_guard(GLOBAL)
find_package(Tomte REQUIRED PATHS "${CMAKE_CURRENT_LIST_DIR}" NO_DEFAULT_PATH)
message(STATUS "OpenMP runtime: Tomte ${Tomte_VERSION} in ${Tomte_LIBRARY_DIR}")

# The answers for find_package(OpenMP). The flags stay one word, since projects use them both as
# a string and as a list. None is cached, so the choice ends when this file is no longer included.
foreach(_tomte_language C CXX Fortran)
  set(OpenMP_${_tomte_language}_FLAGS -fopenmp)
  set(OpenMP_${_tomte_language}_LIB_NAMES tomte)
endforeach()
set(OpenMP_C_INCLUDE_DIR "${Tomte_LIBRARY_DIR}/include")
set(OpenMP_CXX_INCLUDE_DIR "${Tomte_LIBRARY_DIR}/include")
set(OpenMP_tomte_LIBRARY "${Tomte_LIBRARY_DIR}/libomp.so")
set(OpenMP_Fortran_HAVE_OMPLIB_HEADER TRUE)
set(OpenMP_Fortran_HAVE_OMPLIB_MODULE TRUE)

# The paths go to all targets, for the many projects that use only the flags.
tomte_header_folders(_tomte_headers "${Tomte_LIBRARY_DIR}")
include_directories(BEFORE SYSTEM ${_tomte_headers})
add_link_options("-L${Tomte_LIBRARY_DIR}" "LINKER:-rpath,${Tomte_LIBRARY_DIR}")
# And to the trial programs, for a compiler that has no runtime of its own installed.
string(APPEND CMAKE_EXE_LINKER_FLAGS " -L\"${Tomte_LIBRARY_DIR}\"")
