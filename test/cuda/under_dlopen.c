// A library's team starts the driver if its constructor forks it, and not otherwise. The mock needs
// the dynamic loader's lock to load an image, as the driver does to start.
// UNSUPPORTED: sanitizer
// RUN: %compile -DLIBRARY -shared -fPIC -o %t.so
// RUN: %clang -I%S/mock %s %build/test/cuda/libcuda.so -o %t
// RUN: %run %t.so
// RUN: env IN_CONSTRUCTOR=team %run %t.so
// RUN: env IN_CONSTRUCTOR=thread %run %t.so
#include "check.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>

#ifdef LIBRARY
int variable = 1;
#pragma omp declare target(variable)

// It launches no kernel, since the mock needs the lock for that too.
int run_team(int offloads) {
  variable = 0;
#pragma omp parallel num_threads(2)
  if (offloads && omp_get_thread_num() == 1) {
#pragma omp target update from(variable)
  }
  return variable;
}

static void *fetch(void *unused) {
#pragma omp target update from(variable)
  return unused;
}

// A thread of the constructor's own may offload once the constructor has done so itself.
static void run_thread(void) {
  pthread_t thread;
  fetch(NULL);
  CHECK(!pthread_create(&thread, NULL, fetch, NULL) && !pthread_join(thread, NULL));
}

__attribute__((constructor)) static void construct(void) {
  const char *who = getenv("IN_CONSTRUCTOR");
  if (who && strcmp(who, "thread") == 0)
    run_thread();
  else if (who)
    CHECK(run_team(1));
}
#else
#include "cuda_mock.h"

#include <dlfcn.h>

int main(int count, char **arguments) {
  void *library = dlopen(arguments[count - 1], RTLD_NOW);
  CHECK(library);
  int (*run_team)(int) = (int (*)(int))dlsym(library, "run_team");
  run_team(0);
  CHECK_EQUAL(cuda_mock_counts().contexts, getenv("IN_CONSTRUCTOR") != NULL);
  CHECK(run_team(1));
}
#endif
