// The tests of this folder at -O0, where nothing is inlined and the runtime allocates every
// variable that another thread might see. clang 18 and 19 crash on AMD GPUs below -O2.
// REQUIRES: gpu
// UNSUPPORTED: amdgcn && (clang-18 || clang-19)
// RUN: %compile -O0 %S/regions.c %S/loops.c %S/reductions.c %S/synchronization.c %S/tasks.c \
// RUN:   %S/memory.c %S/nesting.c -latomic
// RUN: %run
