# The targets that users link, alike for an installation and for a build from source.

# Each Fortran compiler has a folder of its own for omp_lib.
function(tomte_header_folders result library_dir)
  set(${result} "${library_dir}/include"
    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${library_dir}/include/gfortran>"
    "$<$<COMPILE_LANG_AND_ID:Fortran,LLVMFlang>:${library_dir}/include/flang>" PARENT_SCOPE)
endfunction()

# Gives nothing unless the project's compiler is a clang for which Tomte has a GPU runtime.
function(tomte_clang_config result library_dir)
  set(${result} "" PARENT_SCOPE)
  foreach(language C CXX)
    string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
    set(config "${library_dir}/clang-${major}.cfg")
    if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang" AND EXISTS "${config}")
      set(${result} "${config}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

function(tomte_device_flags result)
  set(default host)
  if(EXISTS /dev/nvidiactl OR EXISTS /dev/kfd)
    set(default native)
  endif()
  set(TOMTE_OFFLOAD_ARCH ${default} CACHE STRING
    "What Tomte::Offload compiles for: host, native, or a list of GPUs such as sm_90;gfx90a")
  if(TOMTE_OFFLOAD_ARCH STREQUAL "host")
    set(flags -fopenmp-targets=${CMAKE_SYSTEM_PROCESSOR}-pc-linux-gnu)
  else()
    list(TRANSFORM TOMTE_OFFLOAD_ARCH PREPEND --offload-arch= OUTPUT_VARIABLE flags)
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# `library` is libomp's target or file. A further argument, GLOBAL, goes to add_library.
function(tomte_define_targets library_dir library)
  if(NOT TARGET Tomte::OpenMP)
    tomte_header_folders(headers "${library_dir}")
    add_library(Tomte::OpenMP INTERFACE IMPORTED ${ARGN})
    set_target_properties(Tomte::OpenMP PROPERTIES
      INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:-fopenmp>"
      INTERFACE_INCLUDE_DIRECTORIES "${headers}"
      INTERFACE_LINK_LIBRARIES "${library}")
  endif()

  tomte_clang_config(config "${library_dir}")
  if(config AND NOT TARGET Tomte::Offload)
    tomte_device_flags(flags)
    list(PREPEND flags "--config=${config}")
    add_library(Tomte::Offload INTERFACE IMPORTED ${ARGN})
    set_target_properties(Tomte::Offload PROPERTIES
      INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX>:${flags}>"
      INTERFACE_LINK_OPTIONS "${flags}"
      INTERFACE_LINK_LIBRARIES Tomte::OpenMP)
  endif()
endfunction()
