# The C side of the Python package, and what goes into its wheel.

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(tomte_openmp SHARED ${sources} ${PROJECT_SOURCE_DIR}/runtime/src/os/loaded_objects.c
  ${PROJECT_SOURCE_DIR}/offload/plugins/elf_image.c)
tomte_configure_tool(tomte_openmp)
target_include_directories(tomte_openmp PRIVATE
  ${PROJECT_SOURCE_DIR}/tools ${PROJECT_SOURCE_DIR}/offload/plugins)
target_link_libraries(tomte_openmp PRIVATE tomte_tool_support)
target_link_options(tomte_openmp PRIVATE LINKER:-z,nodelete LINKER:--as-needed)

if(SKBUILD)
  include(wheel.cmake)
endif()
