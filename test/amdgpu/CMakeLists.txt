# The mock of libhsa. The suites that use it put this folder on LD_LIBRARY_PATH.

if(TARGET mock_common)
  find_package(PkgConfig)
  pkg_search_module(TOMTE_MSGPACK IMPORTED_TARGET msgpack-c msgpack)
endif()
if(NOT EXISTS ${TOMTE_HSA_INCLUDE_DIR}/hsa/hsa_ext_amd.h OR NOT TOMTE_MSGPACK_FOUND)
  message(STATUS "AMDGPU plugin tests: left out, since they need the plugin, pkg-config, libelf, "
    "libffi and msgpack-c")
  return()
endif()

add_library(hsa_mock SHARED
  mock/code_object.c mock/copy.c mock/dispatch.c mock/engine.c mock/executable.c mock/memory.c
  mock/queue.c mock/signals.c mock/state.c mock/topology.c)
tomte_configure_target(hsa_mock)
set_target_properties(hsa_mock PROPERTIES OUTPUT_NAME hsa-runtime64 SOVERSION 1)
target_include_directories(hsa_mock SYSTEM PRIVATE ${TOMTE_HSA_INCLUDE_DIR})
target_link_libraries(hsa_mock PRIVATE mock_common PkgConfig::TOMTE_MSGPACK)

# The tests find the headers that the plugin was built on.
file(CREATE_LINK ${TOMTE_HSA_INCLUDE_DIR}/hsa ${CMAKE_CURRENT_BINARY_DIR}/hsa SYMBOLIC)

