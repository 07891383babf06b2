# The program that rewrites flang's code for offloading. It uses the C API of flang's own LLVM.

execute_process(COMMAND ${TOMTE_LLVM_CONFIG} --libfiles --system-libs bitwriter linker passes
  OUTPUT_VARIABLE llvm_libraries COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_libraries UNIX_COMMAND "${llvm_libraries}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(tomte-flang ${sources} ../link/system.c ../support/basics.c)
tomte_configure_target(tomte-flang)
target_include_directories(tomte-flang PRIVATE
  .. ${PROJECT_SOURCE_DIR}/offload/src ${PROJECT_SOURCE_DIR}/offload/device/include)
target_include_directories(tomte-flang SYSTEM PRIVATE ${TOMTE_LLVM_C_INCLUDE_DIR})
# A static LLVM needs the last two.
target_link_libraries(tomte-flang PRIVATE ${llvm_libraries} stdc++ m)
set_target_properties(tomte-flang PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${TOMTE_BUILD_LIB_DIR}/flang-22 INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tomte-flang RUNTIME DESTINATION ${TOMTE_LIB_DIR}/flang-22)
