// All that libomptarget takes from libomp is a public routine, or is declared by tomte_link.h.
// REQUIRES: host-device && clang-22
// RUN: comm -12 <(nm -Duj %lib/libomptarget.so | sed 's/@.*//' | sort -u) \
// RUN:   <(nm -Dj --defined-only %lib/libomp.so | sed 's/@.*//' | sort -u) > %t.imports
// RUN: grep -q tomte_link_run_region %t.imports
// RUN: sed 's/.*/USE(&)/' %t.imports > %t.h
// RUN: clang-22 -fsyntax-only -I%lib/include -I%root/runtime/link -DIMPORTS='"%t.h"' %s
#ifdef IMPORTS
#include <omp.h>
#include <tomte_link.h>

#define USE(name) _Static_assert(sizeof &(name), "it is declared");
#include IMPORTS
#endif
