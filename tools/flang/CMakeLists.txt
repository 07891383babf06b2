# The module that rewrites flang's code for offloading, built once for each `release`. It uses LLVM's
# C API, but is not linked with libLLVM: tools/link/flang.c loads flang's own, and so Tomte's packages
# do not depend on one.

set(module tomte-flang-${release})
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(${module} MODULE ${sources} ../link/system.c ../support/basics.c
  ../support/table.c)
tomte_configure_target(${module})
target_include_directories(${module} PRIVATE
  .. ${PROJECT_SOURCE_DIR}/offload/src ${PROJECT_SOURCE_DIR}/offload/device/include)
target_include_directories(${module} SYSTEM PRIVATE ${TOMTE_LLVM_${release}_INCLUDE_DIR})
set_target_properties(${module} PROPERTIES OUTPUT_NAME tomte-flang PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${TOMTE_BUILD_LIB_DIR}/flang-${release})
install(TARGETS ${module} LIBRARY DESTINATION ${TOMTE_LIB_DIR}/flang-${release})
