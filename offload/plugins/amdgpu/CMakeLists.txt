find_path(TOMTE_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH PATHS /opt/rocm
  PATH_SUFFIXES include DOC "The folder that holds ROCm's hsa/ headers")
if(NOT TOMTE_HSA_INCLUDE_DIR)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(omptarget PRIVATE ${sources})
target_include_directories(omptarget SYSTEM PRIVATE ${TOMTE_HSA_INCLUDE_DIR})
target_compile_definitions(omptarget PRIVATE TOMTE_HAS_AMDGPU)
