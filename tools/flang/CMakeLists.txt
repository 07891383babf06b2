# The module that rewrites flang's code for offloading. It uses LLVM's C API, but is not linked with
# libLLVM: tools/link/flang.c loads flang's own, and so Tomte's packages do not depend on one.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tomte-flang MODULE ${sources} ../link/system.c ../support/basics.c)
tomte_configure_target(tomte-flang)
target_include_directories(tomte-flang PRIVATE
  .. ${PROJECT_SOURCE_DIR}/offload/src ${PROJECT_SOURCE_DIR}/offload/device/include)
target_include_directories(tomte-flang SYSTEM PRIVATE ${TOMTE_LLVM_C_INCLUDE_DIR})
set_target_properties(tomte-flang PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${TOMTE_BUILD_LIB_DIR}/flang-22 PREFIX "")
install(TARGETS tomte-flang LIBRARY DESTINATION ${TOMTE_LIB_DIR}/flang-22)
