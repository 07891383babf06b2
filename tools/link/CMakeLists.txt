# The link step for NVIDIA GPUs: lib/tomte/link/bin holds it under the names of the tools that it
# replaces, so that clang takes lib/tomte/link for a CUDA toolkit.

set(folder ${TOMTE_BUILD_LIB_DIR}/link)
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(plugins ${PROJECT_SOURCE_DIR}/offload/plugins)
add_executable(tomte-link-step ${sources} ../support/basics.c ../support/table.c
  ${plugins}/elf_image.c ${plugins}/cuda/records.c ${plugins}/cuda/stack.c
  ${PROJECT_SOURCE_DIR}/offload/src/ptx/token.c)
tomte_configure_target(tomte-link-step)
target_include_directories(tomte-link-step PRIVATE .. ${plugins}
  ${PROJECT_SOURCE_DIR}/offload/src ${PROJECT_SOURCE_DIR}/offload/device/include)
target_compile_definitions(tomte-link-step PRIVATE LINK_STEP_NAME="tomte-link-step")
set_target_properties(tomte-link-step PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})

file(MAKE_DIRECTORY ${folder}/bin)
foreach(name clang-nvlink-wrapper flang nvlink ptxas)
  file(CREATE_LINK ../tomte-link-step ${folder}/bin/${name} SYMBOLIC)
endforeach()
install(TARGETS tomte-link-step RUNTIME DESTINATION ${TOMTE_LIB_DIR}/link)
install(DIRECTORY ${folder}/bin DESTINATION ${TOMTE_LIB_DIR}/link)

add_library(tomte-flang-plugin MODULE plugin/flang_plugin.c system.c ../support/basics.c)
tomte_configure_target(tomte-flang-plugin)
target_include_directories(tomte-flang-plugin PRIVATE ..)
target_compile_definitions(tomte-flang-plugin PRIVATE PLUGIN_NAME="tomte-flang-plugin.so")
set_target_properties(tomte-flang-plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder} PREFIX "")
add_dependencies(tomte-link-step tomte-flang-plugin)
install(TARGETS tomte-flang-plugin LIBRARY DESTINATION ${TOMTE_LIB_DIR}/link)
