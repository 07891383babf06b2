# The tomte command, and the OMPT tools that it loads into programs.

function(tomte_configure_tool target)
  tomte_configure_target(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
    ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_SOURCE_DIR}/runtime/link
    ${PROJECT_SOURCE_DIR}/runtime/src ${PROJECT_SOURCE_DIR}/offload/plugins)
endfunction()

add_library(tomte_tool_support STATIC ${PROJECT_SOURCE_DIR}/runtime/src/os/launcher.c activity/kind.c
  support/basics.c support/digest.c support/mapped_file.c support/module.c support/rank.c
  support/source.c support/table.c)
tomte_configure_tool(tomte_tool_support)
set_target_properties(tomte_tool_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

find_path(TOMTE_LIBDW_INCLUDE_DIR elfutils/libdwfl.h)
find_library(TOMTE_LIBDW dw)
if(TOMTE_LIBDW AND TOMTE_LIBDW_INCLUDE_DIR)
  target_sources(tomte_tool_support PRIVATE support/debug_info_libdw.c)
  target_include_directories(tomte_tool_support SYSTEM PRIVATE ${TOMTE_LIBDW_INCLUDE_DIR})
  target_link_libraries(tomte_tool_support PRIVATE ${TOMTE_LIBDW})
else()
  target_sources(tomte_tool_support PRIVATE support/debug_info_none.c)
endif()

# Builds lib/tomte/tools/libtomte-NAME.so from the folder NAME and any further sources.
function(tomte_add_tool name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(tomte-${name} SHARED ${sources} support/attach.c ${ARGN})
  tomte_configure_tool(tomte-${name})
  set_target_properties(tomte-${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${TOMTE_BUILD_LIB_DIR}/tools
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH $ORIGIN/..)
  target_link_libraries(tomte-${name} PRIVATE tomte_tool_support)
  target_link_options(tomte-${name} PRIVATE LINKER:-z,nodelete LINKER:--as-needed)
  install(TARGETS tomte-${name} LIBRARY DESTINATION ${TOMTE_LIB_DIR}/tools)
endfunction()

tomte_add_tool(dump)
# With no soname, a test that links it by its path finds it there.
set_target_properties(tomte-dump PROPERTIES NO_SONAME ON)
set(os ${PROJECT_SOURCE_DIR}/runtime/src/os)
tomte_add_tool(record activity/activity.c ${os}/kernel_file.c)
# The static unwinder of a new system needs glibc 2.35, so a build for an older one goes without.
if(TOMTE_LIBC_HAS_THREADS)
  target_link_options(tomte-record PRIVATE -static-libgcc)
endif()

tomte_add_tool(check activity/activity.c ${os}/kernel_file.c)
target_link_libraries(tomte-check PRIVATE omp)

add_library(tomte-bypass SHARED bypass/bypass.c ${os}/loaded_objects.c)
tomte_configure_tool(tomte-bypass)
set_target_properties(tomte-bypass PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${TOMTE_BUILD_LIB_DIR})
target_link_libraries(tomte-bypass PRIVATE tomte_tool_support)
target_link_options(tomte-bypass PRIVATE LINKER:--as-needed)
install(TARGETS tomte-bypass LIBRARY DESTINATION ${TOMTE_LIB_DIR})

file(GLOB command_sources CONFIGURE_DEPENDS command/*.c)
add_executable(tomte ${command_sources}
  report/amounts.c report/findings.c report/names.c report/profile.c report/profile_text.c
  report/recording.c report/rows.c
  ${os}/cpu_mask.c ${os}/cpus.c ${os}/kernel_file.c)
tomte_configure_tool(tomte)
target_compile_definitions(tomte PRIVATE TOMTE_LIB_DIR="${TOMTE_LIB_DIR}")
add_dependencies(tomte tomte-bypass)
target_link_libraries(tomte PRIVATE tomte_tool_support ${CMAKE_DL_LIBS})
set_target_properties(tomte PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_path(TOMTE_YAJL_INCLUDE_DIR yajl/yajl_gen.h)
find_library(TOMTE_YAJL yajl)
if(TOMTE_YAJL AND TOMTE_YAJL_INCLUDE_DIR)
  target_sources(tomte PRIVATE report/arrows.c report/json.c report/profile_json.c report/trace.c)
  target_include_directories(tomte SYSTEM PRIVATE ${TOMTE_YAJL_INCLUDE_DIR})
  target_link_libraries(tomte PRIVATE ${TOMTE_YAJL})
else()
  target_sources(tomte PRIVATE report/no_json.c)
endif()

configure_file(gdb/tomte-gdb.py ${TOMTE_BUILD_LIB_DIR}/tomte-gdb.py COPYONLY)
install(FILES gdb/tomte-gdb.py DESTINATION ${TOMTE_LIB_DIR})

install(TARGETS tomte RUNTIME DESTINATION bin)
install(FILES command/tomte.1 DESTINATION share/man/man1)
install(FILES command/completion.bash DESTINATION share/bash-completion/completions RENAME tomte)
