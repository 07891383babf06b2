// libomp has every name of the system's libgomp under the same version, the 330 OpenMP names of
// libgomp 16, every routine that its own headers declare, and nothing internal.
// It is built for this machine's own processor.
// UNSUPPORTED: clang, emulated
// RUN: nm -D --defined-only %lib/libomp.so.5 | awk '$2 != "A" { print $3 }' | sed s/@@/@/ | sort > ours
// RUN: nm -D --defined-only $(gcc -print-file-name=libgomp.so.1) | awk '$2 != "A" { print $3 }' \
// RUN:   | sed s/@@/@/ | sort > libgomp
// RUN: comm -13 ours libgomp | count 0
// RUN: grep -E '^(GOMP|omp)_.*@G?OMP_' ours | grep -v -e PLUGIN -e @OMP_6. -e @GOMP_6.0.2 \
// RUN:   | cut -d@ -f1 | sort -u > names
// RUN: count 330 < names
// RUN: sed 's/$/@VERSION/' names | sort | comm -13 ours - | count 0
// RUN: grep -ohE '\b(omp|kmp)_[a-z_]+\(' %lib/include/omp.h | sed 's/(/@VERSION/' | sort -u \
// RUN:   | comm -13 ours - | count 0
// RUN: sed -z 's/ *&\n *&//g' %lib/include/gfortran/omp_lib.h | grep -v 'bind(c)' \
// RUN:   | sed -nE 's/^ +(function|subroutine) (\w+).*/\2_@VERSION/p' | sort | comm -13 ours - | count 0
// RUN: not grep -vE -e '^(__kmpc|GOMP|gomp|GOACC|acc|omp[ctx]?|kmpc?|tomte)_' \
// RUN:   -e '^(\.gomp_critical|__atomic|_You_must_link)_' ours
// RUN: not grep '^tomte_link_.*@VERSION' ours
// A new program must get these from libatomic.
// RUN: nm -D --defined-only %lib/libomp.so.5 | not grep ' __atomic_.*@@'

// A program linked against the real libgomp loads, and learns why OpenACC cannot work.
// RUN: gcc -fopenmp -fopenacc %s -o %t
// RUN: not env LD_LIBRARY_PATH=%lib %run 2>&1 | FileCheck %s
// CHECK: 3 threads
// CHECK: error: this program uses OpenACC, which Tomte does not provide
#include <omp.h>
#include <stdio.h>

int main(void) {
#pragma omp parallel num_threads(3)
#pragma omp single
  printf("%d threads\n", omp_get_num_threads());
  fflush(stdout);
#pragma acc wait
}
