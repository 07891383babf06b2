# libomptarget. The GPU side of the runtime, in device/, is built by clang and added from above.

file(GLOB_RECURSE common CONFIGURE_DEPENDS src/*.c plugins/host/*.c)
list(APPEND common ${CMAKE_CURRENT_SOURCE_DIR}/plugins/elf_image.c
  ${CMAKE_CURRENT_SOURCE_DIR}/plugins/plugin_error.c)

# All that the real library and the tests' copy have in common: everything but the GPU plugins.
add_library(omptarget_common INTERFACE)
target_sources(omptarget_common INTERFACE ${common})
target_include_directories(omptarget_common INTERFACE
  src plugins device/include ${PROJECT_SOURCE_DIR}/runtime/include
  ${PROJECT_SOURCE_DIR}/runtime/src) # for os/processor.h alone
# A construct clears a dozen small records. gcc would use `rep stos`, which is slow to start.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(omptarget_common INTERFACE
    -mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign)
endif()
target_compile_definitions(omptarget_common INTERFACE TOMTE_BUILDING_LIBRARY)
target_link_libraries(omptarget_common INTERFACE omp)
target_link_options(omptarget_common INTERFACE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

tomte_add_library(omptarget plugins/list.c plugins/driver_library.c)
target_link_libraries(omptarget PRIVATE omptarget_common)
list(TRANSFORM TOMTE_CLANG_RELEASES REPLACE ".+" "libomptarget.so.\\0.1" OUTPUT_VARIABLE aliases)
tomte_add_aliases(libomptarget.so ${aliases})

find_path(TOMTE_CUDA_INCLUDE_DIR cuda.h
  HINTS ENV CUDA_HOME ENV CUDAToolkit_ROOT /usr/local/cuda PATH_SUFFIXES include)
if(TOMTE_CUDA_INCLUDE_DIR)
  file(GLOB cuda CONFIGURE_DEPENDS plugins/cuda/*.c)
  target_sources(omptarget PRIVATE ${cuda})
  target_include_directories(omptarget SYSTEM PRIVATE ${TOMTE_CUDA_INCLUDE_DIR})
  target_compile_definitions(omptarget PRIVATE TOMTE_HAS_CUDA)
endif()

add_subdirectory(plugins/amdgpu)
