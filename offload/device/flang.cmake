# Offloading with flang: its configuration file, and in lib/tomte/flang-22 the module that rewrites
# its code and the Fortran library for each kind of device.

if(NOT (TOMTE_CLANG_22 AND TOMTE_FLANG) OR CMAKE_CROSSCOMPILING)
  return()
endif()
set(config ${TOMTE_BUILD_LIB_DIR}/flang-22.cfg)
set(clang_config ${TOMTE_BUILD_LIB_DIR}/clang-22.cfg)
add_custom_command(OUTPUT ${config}
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/flang-22.cfg.in ${config}
  COMMAND grep -E "^(-Xoffload-linker|--rocm|-mcode-object)" ${clang_config} >> ${config}
  DEPENDS flang-22.cfg.in ${clang_config} VERBATIM)
# No Fortran test runs under a sanitizer, but the linter reads that build's commands.
if(TOMTE_SANITIZE)
  set(exclusion EXCLUDE_FROM_ALL)
else()
  set(inclusion ALL)
endif()
add_custom_target(tomte-fortran ${inclusion} DEPENDS ${config})
add_dependencies(tomte-fortran tomte-device)
install(FILES ${config} DESTINATION ${TOMTE_LIB_DIR})

function(is_llvm_22 result folder)
  file(STRINGS ${folder}/llvm/Config/llvm-config.h line REGEX "LLVM_VERSION_MAJOR 22")
  if(NOT line)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

file(REAL_PATH ${TOMTE_FLANG} llvm)
cmake_path(GET llvm PARENT_PATH llvm)
find_path(TOMTE_LLVM_C_INCLUDE_DIR llvm-c/Core.h HINTS ${llvm}/../include VALIDATOR is_llvm_22)
if(NOT TOMTE_LLVM_C_INCLUDE_DIR)
  return()
endif()

set(folder ${TOMTE_BUILD_LIB_DIR}/flang-22)
file(MAKE_DIRECTORY ${folder})
add_subdirectory(${PROJECT_SOURCE_DIR}/tools/flang flang ${exclusion})

set(host_flags -fPIC)
set(nvptx_flags --target=nvptx64-nvidia-cuda -march= --cuda-feature=+ptx63)
set(amdgcn_flags --target=amdgcn-amd-amdhsa -Xclang -mcode-object-version=none)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS fortran/*.c)
set(libraries "")
foreach(device host nvptx amdgcn)
  set(lines ${sources})
  if(device STREQUAL "host")
    list(FILTER lines EXCLUDE REGEX "_gpu\\.c$")
  else()
    list(FILTER lines EXCLUDE REGEX "_host\\.c$")
    list(APPEND ${device}_flags -nogpulib -nostdlibinc -fvisibility=hidden -fconvergent-functions)
  endif()
  list(TRANSFORM lines REPLACE "(.+)" "#include \"\\1\"\n")
  list(JOIN lines "" text)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/fortran-${device}.c)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}" @ONLY)
  # With -fmath-errno, calls such as fmod stay calls, for the vendor's library to serve.
  add_custom_command(OUTPUT ${folder}/${device}.bc
    COMMAND ${TOMTE_CLANG_22} ${${device}_flags} -std=gnu11 -O2 -fmath-errno -fno-strict-aliasing
      -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
      -Wall -Wextra -Wshadow -Wno-unused-parameter $<$<BOOL:${TOMTE_WERROR}>:-Werror>
      -I${CMAKE_CURRENT_SOURCE_DIR} -I${CMAKE_CURRENT_SOURCE_DIR}/src
      -I${CMAKE_CURRENT_SOURCE_DIR}/include
      -MD -MF ${unit}.d -emit-llvm -c ${unit} -o ${folder}/${device}.bc
    DEPENDS ${unit} DEPFILE ${unit}.d COMMENT "Building the Fortran library for ${device}"
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND libraries ${folder}/${device}.bc)
endforeach()
add_custom_target(tomte-fortran-library DEPENDS ${libraries})
add_dependencies(tomte-fortran tomte-fortran-library tomte-flang)
install(FILES ${libraries} DESTINATION ${TOMTE_LIB_DIR}/flang-22)
