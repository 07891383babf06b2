// No construct needs the loader's lock, which a thread holds while constructors run. A library
// also works in a namespace of its own, where it leaves the program's thread keys alone.
// UNSUPPORTED: sanitizer
// RUN: %compile -DLIBRARY -shared -fPIC -o %t.so
// RUN: %compile -fno-openmp -rdynamic
// RUN: %run %t.so constructor
// RUN: %run %t.so race %lib/libomp.so.5
// RUN: env OMP_NUM_THREADS=3 %run %t.so deepbind
// valgrind does not understand a second libc, and qemu cannot start threads in a forked child.
// RUN: %if !valgrind %{ env OMP_NUM_THREADS=3 %if !emulated %{ FORKS=1 %} %run %t.so namespace %}
#ifdef LIBRARY
#include "every_construct.h"
#include "working_team.h"

__attribute__((weak)) void while_loading(void);

static void nothing(void) {}

__attribute__((constructor)) static void fill_tables(void) {
  if (while_loading)
    while_loading();
  use_every_construct(nothing, 3);
}

int default_team_size(void) { return size_of_working_team(omp_get_max_threads()); }
#else
#include "child.h"
#include "process_status.h"

#include <dlfcn.h>
#include <pthread.h>

static int (*get_max_threads)(void);
static int (*default_team_size)(void);

static void *make_first_call(void *unused) {
  CHECK(get_max_threads() >= 1);
  return unused;
}

void while_loading(void) {
  pthread_t other;
  if (get_max_threads)
    CHECK(!pthread_create(&other, NULL, make_first_call, NULL) && !pthread_join(other, NULL));
}

static void lead_team(void) { CHECK_EQUAL(default_team_size(), 3); }

static void *lead_team_and_keep_key(void *key) {
  pthread_setspecific(*(pthread_key_t *)key, key);
  lead_team();
  CHECK(pthread_getspecific(*(pthread_key_t *)key) == key);
  return NULL;
}

// The library must read the environment, although the program has its own copy of `environ`.
static void use_apart(const char *path, int in_namespace) {
  pthread_key_t key;
  CHECK(environ && !pthread_key_create(&key, NULL) && !pthread_setspecific(key, &key));
  void *library =
      in_namespace ? dlmopen(LM_ID_NEWLM, path, RTLD_NOW) : dlopen(path, RTLD_NOW | RTLD_DEEPBIND);
  CHECK(library && pthread_getspecific(key) == &key);
  default_team_size = dlsym(library, "default_team_size");
  for (int i = 0; i < 50; i++) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, lead_team_and_keep_key, &key));
    pthread_join(thread, NULL);
  }
  CHECK(thread_count() < 25);
  if (getenv("FORKS"))
    CHECK_EQUAL(status_of_child(lead_team), 0);
}

int main(int argc, char **argv) {
  if (argc > 3)
    CHECK((get_max_threads = dlsym(dlopen(argv[3], RTLD_NOW), "omp_get_max_threads")));
  if (argv[2][0] == 'd' || argv[2][0] == 'n')
    use_apart(argv[1], argv[2][0] == 'n');
  else
    CHECK(dlopen(argv[1], RTLD_NOW));
}
#endif
