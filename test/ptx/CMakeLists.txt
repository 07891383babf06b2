# For the tests of gcc's kernels in ../gcc_offloading.

set(offload ${PROJECT_SOURCE_DIR}/offload/src)
file(GLOB passes CONFIGURE_DEPENDS ${offload}/ptx/*.c)
add_executable(translate_ptx translate_ptx.c ${passes} ${offload}/base/basics.c)
tomte_configure_target(translate_ptx)
target_compile_options(translate_ptx PRIVATE -O0 -UNDEBUG)
target_include_directories(translate_ptx PRIVATE ../support ${offload} ${offload}/../plugins
  ${PROJECT_SOURCE_DIR}/runtime/link ${PROJECT_SOURCE_DIR}/runtime/include)
