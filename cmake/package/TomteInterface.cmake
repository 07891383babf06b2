# The targets that users link, alike for an installation and for a build from source.

# Each Fortran compiler has a folder of its own for omp_lib.
function(tomte_header_folders result library_dir)
  set(${result} "${library_dir}/include"
    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${library_dir}/include/gfortran>"
    "$<$<COMPILE_LANG_AND_ID:Fortran,LLVMFlang>:${library_dir}/include/flang>" PARENT_SCOPE)
endfunction()

# The configuration file for a language's compiler, or nothing if that cannot offload with Tomte.
# For a clang that Tomte was not built with, the GPU runtime goes into the project's build folder.
function(tomte_config_for result library_dir language)
  string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
  set(id "${CMAKE_${language}_COMPILER_ID}")
  set(config "")
  if(id STREQUAL "LLVMFlang" AND EXISTS "${library_dir}/flang-${major}.cfg")
    set(config "${library_dir}/flang-${major}.cfg")
  elseif(id STREQUAL "Clang" AND (EXISTS "${library_dir}/clang-${major}.cfg" OR TOMTE_CLANG_${major}))
    set(config "${library_dir}/clang-${major}.cfg")
  elseif(id STREQUAL "Clang")
    execute_process(COMMAND "${CMAKE_COMMAND}" -E env "XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/CMakeFiles"
        "${library_dir}/gpu-runtime/build" --cached "${CMAKE_${language}_COMPILER}"
      OUTPUT_VARIABLE config ERROR_VARIABLE obstacle
      OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_STRIP_TRAILING_WHITESPACE)
    if(NOT config)
      message(STATUS "${obstacle}")
    endif()
  endif()
  set(${result} "${config}" PARENT_SCOPE)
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

  tomte_config_for(config "${library_dir}" CXX)
  if(NOT config)
    tomte_config_for(config "${library_dir}" C)
  endif()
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
