# The mock of libcuda. The suites that use it put this folder on LD_LIBRARY_PATH.

if(NOT TOMTE_CUDA_INCLUDE_DIR OR NOT TARGET mock_common)
  message(STATUS "CUDA plugin tests: left out, since they need the plugin, pkg-config, libelf and "
    "libffi")
  return()
endif()

add_library(cuda_mock SHARED
  mock/context.c mock/copy.c mock/cubin.c mock/device.c mock/event.c mock/graph.c mock/launch.c
  mock/link.c mock/memory.c mock/module.c mock/stream.c)
tomte_configure_target(cuda_mock)
# Tests link it. If they did so by the driver's name, the plugin would take them for CUDA programs.
set_target_properties(cuda_mock PROPERTIES OUTPUT_NAME nvidia-mock)
foreach(alias libcuda.so libcuda.so.1)
  file(CREATE_LINK libnvidia-mock.so ${CMAKE_CURRENT_BINARY_DIR}/${alias} SYMBOLIC)
endforeach()
target_include_directories(cuda_mock SYSTEM PRIVATE ${TOMTE_CUDA_INCLUDE_DIR})
target_link_libraries(cuda_mock PRIVATE mock_common)

# The tests find the headers that the plugin was built on.
file(CREATE_LINK ${TOMTE_CUDA_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/include SYMBOLIC)
