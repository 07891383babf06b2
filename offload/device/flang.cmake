# Offloading with each flang that is found beside its clang: its configuration file, and in
# lib/tomte/flang-NN the module that rewrites its code and the Fortran library for each device.

# No Fortran test runs under a sanitizer, but the linter reads that build's commands.
if(TOMTE_SANITIZE)
  set(exclusion EXCLUDE_FROM_ALL)
else()
  set(inclusion ALL)
endif()

function(tomte_add_fortran_library device)
  set(host_flags -fPIC)
  set(nvptx_flags --target=nvptx64-nvidia-cuda -march= --cuda-feature=+ptx63)
  set(amdgcn_flags --target=amdgcn-amd-amdhsa -Xclang -mcode-object-version=none)
  file(GLOB lines RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS fortran/*.c)
  if(device STREQUAL "host")
    list(FILTER lines EXCLUDE REGEX "_gpu\\.c$")
  else()
    list(FILTER lines EXCLUDE REGEX "_host\\.c$")
    list(APPEND ${device}_flags -nogpulib -nostdlibinc -fvisibility=hidden -fconvergent-functions)
  endif()
  list(TRANSFORM lines REPLACE "(.+)" "#include \"\\1\"\n")
  list(JOIN lines "" text)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/fortran-${release}-${device}.c)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}" @ONLY)
  # With -fmath-errno, calls such as fmod stay calls, for the vendor's library to serve.
  add_custom_command(OUTPUT ${folder}/${device}.bc
    COMMAND ${TOMTE_CLANG_${release}} ${${device}_flags} -std=gnu11 -O2 -fmath-errno
      -fno-strict-aliasing -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
      -Wall -Wextra -Wshadow -Wno-unused-parameter $<$<BOOL:${TOMTE_WERROR}>:-Werror>
      -I${CMAKE_CURRENT_SOURCE_DIR} -I${CMAKE_CURRENT_SOURCE_DIR}/src
      -I${CMAKE_CURRENT_SOURCE_DIR}/include
      -MD -MF ${unit}.d -emit-llvm -c ${unit} -o ${folder}/${device}.bc
    DEPENDS ${unit} DEPFILE ${unit}.d
    COMMENT "Building flang ${release}'s library for ${device}" COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(tomte-fortran-${release} PRIVATE ${folder}/${device}.bc)
  install(FILES ${folder}/${device}.bc DESTINATION ${TOMTE_LIB_DIR}/flang-${release})
endfunction()

function(is_llvm_of_release result headers)
  file(STRINGS ${headers}/llvm/Config/llvm-config.h line REGEX "LLVM_VERSION_MAJOR ${release}")
  if(NOT line)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(is_flang_of_release result flang)
  execute_process(COMMAND ${flang} -dumpversion OUTPUT_VARIABLE version)
  if(NOT version MATCHES "^${release}\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

foreach(release ${TOMTE_FLANG_RELEASES})
  find_program(TOMTE_FLANG_${release} NAMES flang-${release} flang VALIDATOR is_flang_of_release)
  if(NOT (TOMTE_CLANG_${release} AND TOMTE_FLANG_${release}) OR CMAKE_CROSSCOMPILING)
    continue()
  endif()
  set(folder ${TOMTE_BUILD_LIB_DIR}/flang-${release})
  set(clang_config ${TOMTE_BUILD_LIB_DIR}/clang-${release}.cfg)
  if(release GREATER_EQUAL 23)
    set(plugin "-Xflang -load -Xflang <CFGDIR>/link/tomte-flang-plugin.so")
  endif()
  configure_file(flang.cfg.in flang-${release}.cfg.start @ONLY)
  add_custom_command(OUTPUT ${folder}.cfg
    COMMAND ${CMAKE_COMMAND} -E copy flang-${release}.cfg.start ${folder}.cfg
    COMMAND grep -E "^(-Xoffload-linker|--rocm|-mcode-object)" ${clang_config} >> ${folder}.cfg
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/flang-${release}.cfg.start ${clang_config} VERBATIM)
  add_custom_target(tomte-fortran-${release} ${inclusion} DEPENDS ${folder}.cfg)
  add_dependencies(tomte-fortran-${release} tomte-device)
  install(FILES ${folder}.cfg DESTINATION ${TOMTE_LIB_DIR})

  file(REAL_PATH ${TOMTE_FLANG_${release}} llvm)
  cmake_path(GET llvm PARENT_PATH llvm)
  find_path(TOMTE_LLVM_${release}_INCLUDE_DIR llvm-c/Core.h HINTS ${llvm}/../include
    VALIDATOR is_llvm_of_release)
  if(NOT TOMTE_LLVM_${release}_INCLUDE_DIR)
    continue()
  endif()
  file(MAKE_DIRECTORY ${folder})
  add_subdirectory(${PROJECT_SOURCE_DIR}/tools/flang flang-${release} ${exclusion})
  add_dependencies(tomte-fortran-${release} tomte-flang-${release})
  foreach(device host nvptx amdgcn)
    tomte_add_fortran_library(${device})
  endforeach()
endforeach()
