// Libraries with offloaded code cost no descriptors, and each runs its own code although the
// program closes every descriptor that it does not know, as a daemon does. On a GPU that would
// close the driver's too.
// REQUIRES: host-device || late-device
// UNSUPPORTED: tsan
// RUN: %compile -DLIB -shared -fPIC -o %t.so
// RUN: for n in $(seq 0 39); do cp %t.so copy$n.so; done
// RUN: %compile
// RUN: %run
#include "check.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#ifdef LIB

static int calls;
#pragma omp declare target(calls)

int count(void) {
  int result;
#pragma omp target map(from : result)
  result = ++calls;
  return calls ? -1 : result;
}

#else

enum { LIBRARIES = 40, DESCRIPTORS = 256 };

static int open_descriptors(void) {
  int count = 0;
  for (int file = 0; file < DESCRIPTORS; file++)
    count += fcntl(file, F_GETFD) >= 0;
  return count;
}

int main(void) {
  int (*count[LIBRARIES])(void);
  for (int index = 0; index < LIBRARIES; index++) {
    for (int file = 3; index % 2 && file < DESCRIPTORS; file++)
      close(file);
    int before = open_descriptors();
    char name[32];
    snprintf(name, sizeof name, "./copy%d.so", index);
    void *library = dlopen(name, RTLD_NOW);
    CHECK(library);
    count[index] = (int (*)(void))dlsym(library, "count");
    CHECK_EQUAL(count[index](), 1);
    CHECK_EQUAL(open_descriptors(), before);
  }
  for (int index = 0; index < LIBRARIES; index++)
    CHECK_EQUAL(count[index](), 2);
}

#endif
