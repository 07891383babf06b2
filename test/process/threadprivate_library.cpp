// Threadprivate copies end with their library: each load starts from the initial values, and no
// destructor of an unloaded library is called. The flag makes clang ask the runtime for the copies,
// as flang always does.
// REQUIRES: clang
// RUN: %compile -DLIBRARY -fnoopenmp-use-tls -shared -fPIC -o %t.so
// RUN: %compile -rdynamic
// RUN: %run %t.so
#include "team_sizes.h"

extern int destroyed;

#ifdef LIBRARY
struct counted {
  int uses = 3;
  ~counted() { count_up(&destroyed); }
};

static int calls = 7;
static counted object;
#pragma omp threadprivate(calls, object)

extern "C" void use_copies(int earlier_uses) {
#pragma omp parallel num_threads(3)
  CHECK(calls++ == 7 + earlier_uses && object.uses++ == 3 + earlier_uses);
}
#else
#include <dlfcn.h>

int destroyed;

static void *load_and_use(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  CHECK(library);
  for (int uses = 0; uses < 2; uses++) {
    ((void (*)(int))dlsym(library, "use_copies"))(uses);
    dlclose(dlopen("libanl.so.1", RTLD_NOW)); // another library's end changes nothing
  }
  return library;
}

static int destroyed_by_pause() {
  destroyed = 0;
  CHECK(!omp_pause_resource_all(omp_pause_hard));
  return destroyed;
}

int main(int argc, char **argv) {
  for (int load = 0; load < 3; load++)
    CHECK(!dlclose(load_and_use(argv[1])));
  CHECK_EQUAL(destroyed_by_pause(), 0);
  load_and_use(argv[1]);
  CHECK_EQUAL(destroyed_by_pause(), 2);
}
#endif
