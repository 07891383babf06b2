# The GPU side of the runtime and its configuration file, for each clang that is found. The script
# `build` makes them. It is installed with its sources, and then serves any other clang.

set(recipe ${TOMTE_BUILD_LIB_DIR}/gpu-runtime)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${recipe} SYMBOLIC)
install(PROGRAMS build DESTINATION ${TOMTE_LIB_DIR}/gpu-runtime)
install(DIRECTORY include releases src DESTINATION ${TOMTE_LIB_DIR}/gpu-runtime)
add_subdirectory(${PROJECT_SOURCE_DIR}/tools/link link)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* include/*)

# The folders of the project's own compilers, which need not be on PATH.
set(hints "")
foreach(compiler ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
  file(REAL_PATH ${compiler} compiler)
  cmake_path(GET compiler PARENT_PATH folder)
  list(APPEND hints ${folder})
endforeach()

# Distributions package the offloading tools apart from clang.
function(can_offload result clang)
  execute_process(COMMAND ${clang} -print-prog-name=clang-linker-wrapper OUTPUT_VARIABLE path)
  if(NOT IS_ABSOLUTE "${path}")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

set(configs "")
foreach(release ${TOMTE_CLANG_RELEASES})
  find_program(TOMTE_CLANG_${release} clang-${release} HINTS ${hints} VALIDATOR can_offload
    DOC "clang ${release}, for its GPU runtime")
  if(NOT TOMTE_CLANG_${release})
    continue()
  endif()
  set(stem ${TOMTE_BUILD_LIB_DIR}/clang-${release})
  add_custom_command(OUTPUT ${stem}.cfg
    COMMAND ${recipe}/build ${TOMTE_CLANG_${release}} $<$<BOOL:${TOMTE_WERROR}>:-Werror>
    DEPENDS build releases/${release} ${sources} ${TOMTE_BUILD_INCLUDE_DIR}/omp.h
    COMMENT "Building the GPU runtime for clang ${release}" COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND configs ${stem}.cfg)
  install(FILES ${stem}.cfg DESTINATION ${TOMTE_LIB_DIR})
  install(DIRECTORY ${stem} DESTINATION ${TOMTE_LIB_DIR})
endforeach()
add_custom_target(tomte-device ALL DEPENDS ${configs})
add_dependencies(tomte-device tomte-link-step)
include(flang.cmake)
