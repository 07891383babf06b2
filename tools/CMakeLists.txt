# The tomte command, and the OMPT tools that it loads into programs.

function(tomte_configure_tool target)
  tomte_configure_target(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
    ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_SOURCE_DIR}/runtime/link)
endfunction()

add_library(tomte_tool_support STATIC
  support/basics.c support/module.c support/rank.c support/source.c support/table.c)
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
  message(STATUS "Source lines in the tools: left out, since libdw was not found")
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
