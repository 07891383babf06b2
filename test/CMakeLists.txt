# Each suite is a folder under suites/ in the build tree, which lit takes as an argument.
# harness/suites.py says how a suite builds its tests.

find_program(TOMTE_LIT lit-22)
if(NOT TOMTE_LIT)
  message(STATUS "Tests: left out, since lit-22 was not found")
  return()
endif()

add_subdirectory(late_device)
add_subdirectory(unit)

set(suites_dir ${PROJECT_BINARY_DIR}/suites)
set(lit ${TOMTE_LIT} -sv)

function(tomte_add_suites check_target)
  foreach(suite ${ARGN})
    configure_file(lit.site.cfg.py.in ${suites_dir}/${suite}/lit.site.cfg.py @ONLY)
    add_test(NAME ${suite} COMMAND ${lit} ${suites_dir}/${suite})
  endforeach()
  list(TRANSFORM ARGN PREPEND ${suites_dir}/ OUTPUT_VARIABLE folders)
  add_custom_target(${check_target} COMMAND ${lit} ${folders} USES_TERMINAL)
  add_dependencies(${check_target} up-to-date)
  add_dependencies(check ${check_target})
endfunction()

# A target cannot depend on `all`, so this one depends on what `all` is made of.
function(tomte_depend_on_all_in directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(excluded ${target} EXCLUDE_FROM_ALL)
    if(NOT excluded)
      add_dependencies(up-to-date ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child ${children})
    tomte_depend_on_all_in(${child})
  endforeach()
endfunction()

add_custom_target(up-to-date)
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL tomte_depend_on_all_in ${PROJECT_SOURCE_DIR})
add_custom_target(check)

tomte_add_suites(check-unit unit)
if(TOMTE_SANITIZE)
  # A program and its libraries must share one sanitizer runtime: clang 22's.
  tomte_add_suites(check-host clang)
  tomte_add_suites(check-offload-x86_64-pc-linux-gnu x86_64)
else()
  tomte_add_suites(check-host clang gcc)
  tomte_add_suites(check-offload-x86_64-pc-linux-gnu x86_64 x86_64-clang19)
  tomte_add_suites(check-offload-nvptx64-nvidia-cuda nvptx64 nvptx64-clang19)
  tomte_add_suites(check-offload-amdgcn-amd-amdhsa amdgcn amdgcn-clang19)
endif()
tomte_add_suites(check-offload-late late)
