# The layout and the compiler settings that all of Tomte's own targets share.

option(TOMTE_WERROR "Treat compiler warnings as errors" OFF)
option(TOMTE_SHAKE "For tests: delay the libraries' atomic operations at random (needs clang)" OFF)
set(TOMTE_SANITIZE "" CACHE STRING "Sanitizers for the libraries, such as thread or address,undefined")

# The build tree has the installed layout, so tests use exactly what users get.
set(TOMTE_LIB_DIR lib/tomte)
set(TOMTE_INCLUDE_DIR lib/tomte/include)
set(TOMTE_BUILD_LIB_DIR ${PROJECT_BINARY_DIR}/${TOMTE_LIB_DIR})
set(TOMTE_BUILD_INCLUDE_DIR ${PROJECT_BINARY_DIR}/${TOMTE_INCLUDE_DIR})
file(MAKE_DIRECTORY ${TOMTE_BUILD_INCLUDE_DIR})

# The clang releases that Tomte offloads for, each of which has a descriptor.
set(descriptors ${PROJECT_SOURCE_DIR}/offload/device/releases)
file(GLOB TOMTE_CLANG_RELEASES RELATIVE ${descriptors} CONFIGURE_DEPENDS ${descriptors}/*)
set(TOMTE_FLANG_RELEASES 22 23)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Before glibc 2.34, threads and dlopen were in libraries of their own.
include(CheckFunctionExists)
check_function_exists(pthread_create TOMTE_LIBC_HAS_THREADS)

function(tomte_configure_target target)
  if(NOT TOMTE_LIBC_HAS_THREADS)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:C>:-include${PROJECT_SOURCE_DIR}/cmake/older_glibc.h>)
    target_link_libraries(${target} PRIVATE pthread dl)
  endif()
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS ON C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE TOMTE_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:C>:-Wall -Wextra -Wshadow -Wstrict-prototypes>
    $<$<BOOL:${TOMTE_WERROR}>:-Werror>)
  if(TOMTE_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${TOMTE_SANITIZE} -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${TOMTE_SANITIZE})
    # Fences only order wake-ups, never data, so it is no loss that TSan cannot follow them.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:C,GNU>:-Wno-tsan>)
  endif()
endfunction()

# A library that is loaded into users' processes. It is never unloaded, since its threads
# outlive a dlclose, and it binds to itself, so that two copies do not mix their state.
function(tomte_add_library target)
  add_library(${target} SHARED ${ARGN})
  tomte_configure_target(${target})
  target_compile_definitions(${target} PRIVATE TOMTE_BUILDING_LIBRARY)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${TOMTE_BUILD_LIB_DIR}
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH $ORIGIN)
  if(NOT TOMTE_SANITIZE)
    set_target_properties(${target} PROPERTIES
      INTERPROCEDURAL_OPTIMIZATION_RELEASE ON
      INTERPROCEDURAL_OPTIMIZATION_RELWITHDEBINFO ON)
  endif()
  if(TOMTE_SHAKE)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:C>:-include${PROJECT_SOURCE_DIR}/test/support/shaken_atomics.h>)
  endif()
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)
  install(TARGETS ${target} LIBRARY DESTINATION ${TOMTE_LIB_DIR})
endfunction()

# Further names for a library. They must be links: a copy would be loaded a second time.
function(tomte_add_aliases file)
  set_property(GLOBAL APPEND PROPERTY TOMTE_ALIASES_OF_${file} ${ARGN}) # for the wheel
  foreach(alias ${ARGN})
    file(CREATE_LINK ${file} ${TOMTE_BUILD_LIB_DIR}/${alias} SYMBOLIC)
    install(FILES ${TOMTE_BUILD_LIB_DIR}/${alias} DESTINATION ${TOMTE_LIB_DIR})
  endforeach()
endfunction()
