// A process on Tomte has loaded libgomp only if it would have without Tomte. MKL chooses its
// threading layer by this probe, and the layers round differently.
// REQUIRES: gcc
// UNSUPPORTED: sanitizer, emulated
// DEFINE: %{both_ways} = both_ways() { env LD_LIBRARY_PATH=%lib "$@" && %build/bin/tomte run "$@"; }; both_ways
// RUN: gcc -D_GNU_SOURCE -I%S/../support %s -o %t
// RUN: %{both_ways} %t absent
// RUN: %{both_ways} %t absent libomp.so.5
// RUN: %{both_ways} %t absent libiomp5.so
// RUN: %{both_ways} %t loaded libgomp.so.1

// gcc's libraries reach Tomte through libgomp.so.1, even beside another libomp.so.5.
// RUN: echo 'int members(void) { int n = 0; _Pragma("omp parallel num_threads(3) reduction(+:n)") n++; return n; }' > members.c
// RUN: gcc -fopenmp -shared -fPIC members.c -o libmembers.so
// RUN: gcc -shared -xc /dev/null -Wl,-soname,libomp.so.5 -o other.so
// RUN: %{both_ways} %t loaded ./libmembers.so
// RUN: env LD_LIBRARY_PATH=%lib LD_PRELOAD=./other.so %t loaded ./libmembers.so
// The linker follows that route too.
// RUN: echo 'int members(void); int main(void) { return members() != 3; }' > main.c
// RUN: export LD_LIBRARY_PATH=%lib:. && gcc main.c -L. -lmembers -o indirect && ./indirect

// gcc's own -lgomp finds Tomte in a folder given by -L.
// RUN: gcc -fopenmp -L%lib main.c members.c -o direct && ./direct
// RUN: readelf -d direct | grep -F '[libomp.so.5]'
#include "check.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

int main(int count, char **arguments) {
  if (count > 2) {
    void *library = dlopen(arguments[2], RTLD_NOW);
    CHECK(library && dlsym(library, "tomte_last_error"));
    int (*members)(void) = (int (*)(void))dlsym(library, "members");
    CHECK(!members || members() == 3);
  }
  bool found = dlopen("libgomp.so", RTLD_LAZY | RTLD_NOLOAD) ||
               dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
  CHECK_EQUAL(found, strcmp(arguments[1], "loaded") == 0);
}
