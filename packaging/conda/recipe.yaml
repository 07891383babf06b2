# For rattler-build. `packaging/make conda` builds it.
#
# conda-forge's packages ask for LLVM's runtime by the name llvm-openmp, and reach it from gcc's code
# through `_openmp_mutex=*=*_llvm`. So Tomte stands in as a build of that name, in the way that MKL
# is a build of libblas.

context:
  # Of the newest libomp whose programs Tomte runs.
  llvm_version: "23.1.3"
  version: ${{ env.get("TOMTE_VERSION") }}

recipe:
  name: tomte
  version: ${{ version }}

outputs:
  - package:
      name: tomte
    source:
      path: ../..
    build:
      script:
        # The machine's own clang and gfortran are not to be found. `tomte flags` serves the user's.
        - >-
          cmake -G Ninja -B build ${CMAKE_ARGS} -DTOMTE_TESTS=OFF
          -DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF
          -DTOMTE_CUDA_INCLUDE_DIR="$BUILD_PREFIX/targets/x86_64-linux/include"
        - cmake --build build
        - cmake --install build
      dynamic_linking:
        missing_dso_allowlist: [libomp-tomte.so] # a link, in the same folder
    requirements:
      build:
        - gcc_linux-64
        - sysroot_linux-64 2.28.*
        - cmake >=3.25
        - ninja
        - cuda-cudart-dev_linux-64 12.*
      host:
        - elfutils
        - yajl
    tests:
      - script:
          - tomte info

  - package:
      name: llvm-openmp
      version: ${{ llvm_version }}
    build:
      string: tomte_${{ version | replace(".", "_") }}
      script:
        - mkdir -p "$PREFIX/lib" "$PREFIX/include"
        - for name in libomp.so libiomp5.so; do ln -s tomte/libomp.so.5 "$PREFIX/lib/$name"; done
        - for name in omp.h omp-tools.h; do ln -s "../lib/tomte/include/$name" "$PREFIX/include"; done
    requirements:
      run:
        - ${{ pin_subpackage("tomte", exact=True) }}
        - _openmp_mutex * *_llvm
      run_constraints:
        - intel-openmp <0.0a0

about:
  summary: An OpenMP runtime that replaces libomp, libiomp5 and libgomp
  license: Apache-2.0 WITH LLVM-exception
