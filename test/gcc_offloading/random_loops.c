// Random loops give the host's results, rewritten or not. Other seeds make other programs.
// RUN: python3 %root/test/ptx/random_loops.py 1 20 > loops.c
// RUN: %compile -w -include loops.c -foffload-options=-lm -foffload-options=-latomic
// RUN: %build/test/ptx/translate_ptx %t > forms && FileCheck %s < forms
// RUN: ptxas -c -O0 -arch=sm_90 module0.ptx
// RUN: %run
// RUN: env TOMTE_GCC_KEEP_KERNELS=true %run
// CHECK-DAG: : lanes
// CHECK-DAG: : simd
// CHECK-DAG: : teams
// CHECK-DAG: : gcc's
