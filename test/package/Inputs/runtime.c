// Runs a team, and prints the folder of the library that did so.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <libgen.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <tomte.h> // found only if omp.h is Tomte's too

int main(void) {
  int members = 0;
#pragma omp parallel num_threads(3) reduction(+ : members)
  members++;
  Dl_info library;
  if (members != 3 || !dladdr(dlsym(RTLD_DEFAULT, "omp_get_num_threads"), &library))
    return 1;
  char *path = realpath(library.dli_fname, NULL);
  puts(dirname(path));
  free(path);
}
