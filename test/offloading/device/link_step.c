// The link step assembles a complete module whole, and leaves every other link to nvlink. `build`
// goes through a copy of the installation in a folder with blanks.
// REQUIRES: nvptx
// RUN: mkdir -p "a b/tmp" && cp -a %lib/{link,include,*.cfg} "a b" && ln -s %lib/{*.so*,clang-%release} "a b"
// RUN: compiler=clang-%release
// RUN: build() { TMPDIR="$PWD/a b/tmp" $compiler --config="$PWD/a b/$compiler.cfg" -O2 --offload-arch=sm_80 -Wno-unknown-cuda-version %s "$@"; }
// RUN: build -v -o "a b/whole" 2>&1 | FileCheck %s --check-prefix=WHOLE
// WHOLE: a b/link/bin/ptxas" -m64
// WHOLE: a b/link/bin/{{.*}}nvlink
// WHOLE-NOT: {{ -c( |$)}}
// WHOLE: ptxas info {{.*}} Compiling entry function
// WHOLE-NOT: nvlink info

// RUN: build -DRECURSION -o recursion 2>&1 | FileCheck %s --check-prefix=RECURSION
// RECURSION: nvlink warning : Stack size for entry function {{.*}} cannot be statically determined
// RUN: build -DINDIRECT -o indirect
// RUN: not grep -qaw nvlink "a b/whole" recursion indirect
// RUN: grep -qa '^.target sm_80' recursion && grep -qa '^.target sm_80' indirect

// RUN: %compile -DDEFINITIONS -fno-offload-lto -c -o definitions.o
// RUN: %compile -DELSEWHERE definitions.o -o with_cubin
// RUN: grep -qaw nvlink with_cubin && not grep -qa '^.target' with_cubin
// RUN: build -O0 -DINDIRECT -o unoptimized && grep -qaw nvlink unoptimized && grep -qa '^.target sm_80' unoptimized
// RUN: ! build -DELSEWHERE -o undefined 2> errors
// RUN: FileCheck %s --check-prefix=UNDEFINED < errors
// UNDEFINED: nvlink error {{.*}} Undefined reference to 'elsewhere'

// RUN: ! build -DTOO_MUCH_SHARED -o refused 2> errors
// RUN: FileCheck %s --check-prefix=REFUSED < errors && test ! -e refused
// REFUSED: ptxas error {{.*}} uses too much shared data

// On a GPU after sm_8x, all but with_cubin run from their PTX.
// RUN: mv "a b/whole" %t && rm -r "a b"
// RUN: export LD_LIBRARY_PATH=%lib; %run | FileCheck %s
// RUN: for program in recursion indirect with_cubin unoptimized; do ./$program | FileCheck %s || exit; done
// CHECK: the kernel sees 7
#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#pragma omp begin declare target
#ifdef DEFINITIONS
int elsewhere = 1;
#elif defined ELSEWHERE
extern int elsewhere;
#else
static const int elsewhere = 1;
#endif
#pragma omp end declare target

#ifndef DEFINITIONS
enum { DEPTH = 40, THREADS = 1000 };

#pragma omp begin declare target
int variable = 5;

#ifdef RECURSION
__attribute__((noinline)) static int count(int depth) {
  volatile int frame[16];
  frame[depth % 16] = 1;
  return depth ? count(depth - 1) + frame[depth % 16] : 0;
}
#else
// Its frame is larger than the stack that a thread gets by default.
__attribute__((noinline)) static int count(int depth) {
  volatile int frame[1000];
  for (int index = 0; index <= depth; index++)
    frame[index * 20] = index;
  return frame[depth * 20];
}
#endif

#ifdef INDIRECT
int (*volatile chosen)(int) = count;
#define count chosen
#endif

#ifdef TOO_MUCH_SHARED
volatile char shared[1 << 20];
#pragma omp allocate(shared) allocator(omp_pteam_mem_alloc)
#endif
#pragma omp end declare target

int main(int argc, char **argv) {
  variable = 7;
#pragma omp target update to(variable)
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int index = 0; index < THREADS; index++) {
    int *volatile block = malloc(sizeof *block);
    assert(block);
    *block = variable;
    sum += count(DEPTH * argc) + *block + elsewhere;
    free(block);
#ifdef TOO_MUCH_SHARED
    sum += shared[index];
#endif
    if (index == 0)
      printf("the kernel sees %d\n", variable);
  }
  return sum != THREADS * (DEPTH + 7 + 1);
}
#endif
