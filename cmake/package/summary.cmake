# Says which optional parts this build has, and what each of the others lacks.

function(tomte_summarize part needs)
  foreach(found ${ARGN})
    if(NOT ${found})
      message(STATUS "  ${part}: left out, needs ${needs}")
      return()
    endif()
  endforeach()
  message(STATUS "  ${part}: yes")
endfunction()

message(STATUS "Tomte ${PROJECT_VERSION} builds libomp, libomptarget and the tomte command, with")
tomte_summarize("NVIDIA plugin" "cuda.h (set CUDA_HOME)" TOMTE_CUDA_INCLUDE_DIR)
tomte_summarize("AMD plugin" "hsa/hsa_ext_amd.h (libhsa-runtime-dev, or set ROCM_PATH)"
  TOMTE_HSA_INCLUDE_DIR)
tomte_summarize("GPU runtime and clang-22.cfg" clang-22 TOMTE_CLANG_22)
tomte_summarize("GPU runtime and clang-19.cfg" clang-19 TOMTE_CLANG_19)
tomte_summarize("omp_lib module for gfortran" gfortran TOMTE_GFORTRAN)
tomte_summarize("omp_lib module for flang" flang TOMTE_FLANG)
tomte_summarize("Source lines in the tools" "libdw (libdw-dev)" TOMTE_LIBDW TOMTE_LIBDW_INCLUDE_DIR)
tomte_summarize("tomte trace" "YAJL (libyajl-dev)" TOMTE_YAJL TOMTE_YAJL_INCLUDE_DIR)
