find_path(TOMTE_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH PATHS /opt/rocm
  PATH_SUFFIXES include DOC "The folder that holds ROCm's hsa/ headers")
if(NOT EXISTS ${TOMTE_HSA_INCLUDE_DIR}/hsa/hsa_ext_amd.h)
  message(STATUS "AMDGPU plugin: left out, since hsa/hsa_ext_amd.h was not found "
    "(install libhsa-runtime-dev or set TOMTE_HSA_INCLUDE_DIR)")
  return()
endif()
message(STATUS "AMDGPU plugin: using the HSA headers in ${TOMTE_HSA_INCLUDE_DIR}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(omptarget PRIVATE ${sources})
target_include_directories(omptarget SYSTEM PRIVATE ${TOMTE_HSA_INCLUDE_DIR})
target_compile_definitions(omptarget PRIVATE TOMTE_HAS_AMDGPU)
