// A program without OpenMP loads and unloads a library that uses it, and no threads pile up.
// Then it loads a second copy of the runtime, as when two packages each bundle their own.
// UNSUPPORTED: sanitizer
// RUN: %compile -DLIBRARY -shared -fPIC -o %t.so
// RUN: %compile -fno-openmp
// RUN: cp %lib/libomp.so.5 %t.copy.so
// RUN: %run %t.so %t.copy.so
// RUN: env OMP_WAIT_POLICY=passive KMP_DUPLICATE_LIB_OK=TRUE %run %t.so %t.copy.so
#ifdef LIBRARY
#include "working_team.h"

void use_runtime(void) { CHECK_TEAM_WORKS(3); }
#else
#include "process_status.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

static void *load(const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    puts(dlerror());
  CHECK(library);
  return library;
}

static void use(void *library) { ((void (*)(void))dlsym(library, "use_runtime"))(); }

static void *load_use_and_unload(void *path) {
  void *library = load(path);
  use(library);
  CHECK(!dlclose(library));
  return NULL;
}

static int (*thread_number)(void);

static void mark(void *mask) { atomic_fetch_or((atomic_int *)mask, 1 << thread_number()); }

static void use_two_copies(void *library, void *copy) {
  void (*parallel)(void (*)(void *), void *, unsigned, unsigned) = dlsym(copy, "GOMP_parallel");
  thread_number = dlsym(copy, "omp_get_thread_num");
  CHECK(parallel && (void *)thread_number != dlsym(library, "omp_get_thread_num"));
  for (int i = 0; i < 20; i++) {
    atomic_int mask = 0;
    use(library);
    parallel(mark, &mask, 3, 0);
    CHECK(mask == 7);
  }
}

int main(int argc, char **argv) {
  CHECK(argc == 3 && !dlsym(RTLD_DEFAULT, "omp_get_thread_num"));
  for (int i = 0; i < 100; i++) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, load_use_and_unload, argv[1]));
    pthread_join(thread, NULL);
    if (i > 50)
      load_use_and_unload(argv[1]);
  }
  CHECK(thread_count() <= 16);
  use_two_copies(load(argv[1]), load(argv[2]));
}
#endif
