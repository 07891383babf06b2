# omp_lib.h and the omp_lib module, in a folder for each compiler: their module files, their kinds
# and their ways of calling all differ. A module is built only if its compiler is installed.

include(${CMAKE_CURRENT_LIST_DIR}/generate.cmake)

function(tomte_add_fortran compiler program)
  set(constants "")
  set(interfaces "")
  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/declarations.cmake)

  set(scratch ${CMAKE_CURRENT_BINARY_DIR}/${compiler})
  set(folder ${TOMTE_BUILD_INCLUDE_DIR}/${compiler})
  file(CONFIGURE OUTPUT ${scratch}/constants.inc CONTENT "@constants@" @ONLY)
  file(CONFIGURE OUTPUT ${scratch}/interfaces.inc CONTENT "@interfaces@" @ONLY)
  file(CONFIGURE OUTPUT ${folder}/omp_lib.h @ONLY CONTENT
    "! The OpenMP API for @compiler@, in both fixed and free form.\n@constants@@interfaces@")
  install(DIRECTORY ${folder} DESTINATION ${TOMTE_INCLUDE_DIR})

  if(NOT program)
    return()
  endif()
  set(source ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/omp_lib.f90)
  set(modules ${folder}/omp_lib.mod ${folder}/omp_lib_kinds.mod)
  set(finish ${CMAKE_COMMAND} -E touch)
  if(compiler STREQUAL "flang")
    set(finish ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/unpin-modules)
  endif()
  add_custom_command(OUTPUT ${modules}
    COMMAND ${program} -fsyntax-only -I${scratch} -J${folder} ${source}
    COMMAND ${finish} ${modules}
    DEPENDS ${source} ${scratch}/constants.inc ${scratch}/interfaces.inc
    COMMENT "Building the omp_lib module for ${compiler}")
  add_custom_target(omp_lib_${compiler} ALL DEPENDS ${modules})
endfunction()

find_program(TOMTE_GFORTRAN gfortran)
find_program(TOMTE_FLANG NAMES flang-22 flang-23 flang)
tomte_add_fortran(gfortran ${TOMTE_GFORTRAN})
tomte_add_fortran(flang ${TOMTE_FLANG})
