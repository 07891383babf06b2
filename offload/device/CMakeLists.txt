# The GPU side of the runtime, as bitcode for each clang and each vendor, and the configuration
# files that make clang use Tomte.

file(GLOB all_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/src CONFIGURE_DEPENDS src/*/*.c)
set(nvptx_sources ${all_sources})
set(amdgcn_sources ${all_sources})
list(FILTER nvptx_sources EXCLUDE REGEX "_amdgcn\\.c$")
list(FILTER amdgcn_sources EXCLUDE REGEX "_nvptx\\.c$")

set(nvptx_triple nvptx64-nvidia-cuda)
set(amdgcn_triple amdgcn-amd-amdhsa)
# No architecture is named, so that one file serves every GPU of its vendor.
set(nvptx_flags -march= --cuda-feature=+ptx63)
set(amdgcn_flags -Xclang -mcode-object-version=none)

# -ffreestanding would keep the runtime from being inlined. The compiler fixes the parameters of
# the entry points, and many of them go unused.
set(device_flags -std=gnu11 -O2 -nogpulib -nostdlibinc -fvisibility=hidden -fconvergent-functions
  -fno-strict-aliasing -fno-vectorize -fno-slp-vectorize
  -Wall -Wextra -Wshadow -Wno-unused-parameter
  -I${CMAKE_CURRENT_SOURCE_DIR}/src -I${CMAKE_CURRENT_SOURCE_DIR}/include
  -I${PROJECT_SOURCE_DIR}/runtime/include)
if(TOMTE_WERROR)
  list(APPEND device_flags -Werror)
endif()

# Compiles the sources as one unit, which is quicker than linking bitcode and needs no more tools.
function(add_bitcode output clang vendor)
  cmake_path(GET output FILENAME name)
  string(MD5 id ${output})
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/${id}.c)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" text)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}" @ONLY)
  add_custom_command(OUTPUT ${output}
    COMMAND ${clang} --target=${${vendor}_triple} ${${vendor}_flags} ${device_flags}
      -MD -MF ${unit}.d -emit-llvm -c ${unit} -o ${output}
    DEPENDS ${unit} DEPFILE ${unit}.d COMMENT "Building device bitcode ${name}" VERBATIM)
endfunction()

# `index` is s, or S for bitcode, which ar cannot read and the device linkers search without one.
function(add_archive archive index)
  add_custom_command(OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${CMAKE_AR} qc${index} ${archive} ${ARGN}
    DEPENDS ${ARGN} VERBATIM)
endfunction()

# Adds an archive member to the list `members`. clang 19 wants the bitcode inside a host object.
function(add_member version vendor)
  set(clang ${TOMTE_CLANG_${version}})
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${vendor}-${version})
  add_bitcode(${stem}.bc ${clang} ${vendor} ${ARGN})
  if(version GREATER 19)
    set(members ${members} ${stem}.bc PARENT_SCOPE)
    return()
  endif()
  file(REAL_PATH ${clang} real_clang)
  cmake_path(REPLACE_FILENAME real_clang clang-offload-packager OUTPUT_VARIABLE packager)
  add_custom_command(OUTPUT ${stem}.o
    COMMAND ${packager} -o ${stem}.bin
      --image=file=${stem}.bc,triple=${${vendor}_triple},arch=generic,kind=openmp
    COMMAND ${clang} -c -x c /dev/null -Xclang -fembed-offload-object=${stem}.bin -o ${stem}.o
    DEPENDS ${stem}.bc VERBATIM)
  set(members ${members} ${stem}.o PARENT_SCOPE)
endfunction()

# Adds the files that it makes to the list `products`.
function(add_device_runtime version)
  set(folder ${TOMTE_BUILD_LIB_DIR}/clang-${version})
  file(MAKE_DIRECTORY ${folder})
  add_bitcode(${folder}/libomptarget-nvptx.bc ${TOMTE_CLANG_${version}} nvptx ${nvptx_sources})
  list(APPEND products ${folder}/libomptarget-nvptx.bc)
  foreach(vendor nvptx amdgcn)
    add_member(${version} ${vendor} ${${vendor}_sources} state.c)
    if(version GREATER 19)
      file(MAKE_DIRECTORY ${folder}/${vendor})
      add_archive(${folder}/${vendor}/libompdevice.a S ${members})
      list(APPEND products ${folder}/${vendor}/libompdevice.a)
      set(members "")
    endif()
  endforeach()
  if(members)
    add_archive(${folder}/libomptarget.devicertl.a s ${members})
    list(APPEND products ${folder}/libomptarget.devicertl.a)
  endif()
  set(products ${products} PARENT_SCOPE)
endfunction()

# For AMD GPUs clang needs ROCm's math library, and does not look where Debian puts it.
find_path(TOMTE_ROCM_DEVICE_LIBS ocml.bc
  PATHS /opt/rocm /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} PATH_SUFFIXES amdgcn/bitcode
  DOC "The folder with ROCm's device libraries")
if(TOMTE_ROCM_DEVICE_LIBS)
  set(rocm_path_option "--rocm-device-lib-path=\"${TOMTE_ROCM_DEVICE_LIBS}\"")
  if(NOT EXISTS ${TOMTE_ROCM_DEVICE_LIBS}/oclc_abi_version_600.bc)
    set(code_object_option -mcode-object-version=5)
  endif()
endif()

set(products "")
foreach(version 22 19)
  find_program(TOMTE_CLANG_${version} clang-${version} DOC "clang ${version}, for its GPU runtime")
  if(NOT TOMTE_CLANG_${version})
    continue()
  endif()
  add_device_runtime(${version})
  configure_file(clang-${version}.cfg.in ${TOMTE_BUILD_LIB_DIR}/clang-${version}.cfg @ONLY)
  install(FILES ${TOMTE_BUILD_LIB_DIR}/clang-${version}.cfg DESTINATION ${TOMTE_LIB_DIR})
  install(DIRECTORY ${TOMTE_BUILD_LIB_DIR}/clang-${version} DESTINATION ${TOMTE_LIB_DIR})
endforeach()
if(TOMTE_CLANG_22 AND TOMTE_FLANG)
  configure_file(flang-22.cfg ${TOMTE_BUILD_LIB_DIR}/flang-22.cfg COPYONLY)
  install(FILES flang-22.cfg DESTINATION ${TOMTE_LIB_DIR})
endif()
add_custom_target(tomte-device ALL DEPENDS ${products})
if(products)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tools/link link)
  add_dependencies(tomte-device tomte-link-step)
endif()
