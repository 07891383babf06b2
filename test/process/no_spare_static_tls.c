// An interpreter's modules have used up glibc's spare static thread-local storage. Both libraries
// still load, and work with their thread-local variables on the heap.
// UNSUPPORTED: sanitizer
// RUN: %compile -DLIBRARY -shared -fPIC -o %t.so
// RUN: %compile -DFILLER -fno-openmp -shared -fPIC -o %t.filler.so
// RUN: %compile -fno-openmp
// RUN: %run %t.filler.so %t.so %if !emulated %{ %lib/libomptarget.so %}
#if defined(FILLER)
static __thread char block[32] __attribute__((tls_model("initial-exec")));

char *use_block(void) { return block; }
#elif defined(LIBRARY)
#include "working_team.h"

#include <pthread.h>

static omp_lock_t lock;
static int turns;

static void *as_first_use_of_thread(void *unused) {
  for (int i = 0; i < 1000; i++) {
    omp_set_lock(&lock);
    turns++;
    omp_unset_lock(&lock);
  }
  CHECK_TEAM_WORKS(6);
  return unused;
}

void use_runtime(void) {
  pthread_t other;
  omp_init_lock(&lock);
  CHECK(!pthread_create(&other, NULL, as_first_use_of_thread, NULL));
  as_first_use_of_thread(NULL);
  pthread_join(other, NULL);
  CHECK_EQUAL(turns, 2000);
}
#else
#include "check.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

static void *load_copy_of(int file) {
  char path[64];
  int copy = memfd_create("filler", 0);
  CHECK(sendfile(copy, file, &(off_t){0}, 1 << 24) > 0);
  snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
  return dlopen(path, RTLD_NOW);
}

int main(int argc, char **argv) {
  int filler = open(argv[1], O_RDONLY);
  while (load_copy_of(filler)) {
  }
  CHECK(strstr(dlerror(), "static TLS"));
  void *library = dlopen(argv[2], RTLD_NOW);
  CHECK(library);
  ((void (*)(void))dlsym(library, "use_runtime"))();
  CHECK(argc == 3 || dlopen(argv[3], RTLD_NOW));
}
#endif
