// Constructs leave errno and dlerror alone, and are no cancellation points. Queries work in signal
// handlers, on the smallest stack and inside malloc, where locks and critical do too. All of this
// holds for the first use as well.
// Sanitizers have allocators of their own, and hold signals back.
// UNSUPPORTED: sanitizer
// NO-VALGRIND: it replaces malloc
// RUN: %compile
// RUN: %run errors
// RUN: env OMP_WAIT_POLICY=passive OMP_PLACES=cores TOMTE_STALL_TIMEOUT=100 %run errors
// RUN: %run signals
// RUN: env OMP_DISPLAY_ENV=true %run interrupted
// RUN: env OMP_DISPLAY_AFFINITY=true %run cancelled >/dev/null
// RUN: %run cancelled
// RUN: %if !emulated %{ not %run stack 2>&1 | FileCheck %s %}
// qemu's own memory grows with each thread.
// RUN: %if emulated %{ export IGNORE_MEMORY=1 %}
// RUN: for guard in critical named lock reentrant queries; do %run malloc $guard || exit; done
#include "child.h"
#include "every_construct.h"
#include "process_status.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator.
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);
// NOLINTEND(bugprone-reserved-identifier)

static void (*volatile in_allocator)(void);
static volatile int clobbers_errno;

// POSIX lets an allocator change errno even if it succeeds, and glibc's does when it falls back.
static void note_call(int allocates) {
  if (in_allocator)
    in_allocator();
  if (allocates && clobbers_errno)
    errno = ENOMEM;
}

void *malloc(size_t size) { return note_call(1), __libc_malloc(size); }
void *calloc(size_t nmemb, size_t size) { return note_call(1), __libc_calloc(nmemb, size); }
void *realloc(void *ptr, size_t size) { return note_call(1), __libc_realloc(ptr, size); }
void *aligned_alloc(size_t alignment, size_t size) {
  return note_call(1), __libc_memalign(alignment, size);
}
void free(void *ptr) { note_call(0), __libc_free(ptr); }

static void run_in_thread(void *(*body)(void *), size_t stack_bytes) {
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, stack_bytes));
  CHECK(!pthread_create(&thread, &attributes, body, NULL) && !pthread_join(thread, NULL));
}

static void check_errno(void) {
  static __thread int is_set;
  if (!is_set++)
    errno = EDOM;
  CHECK_EQUAL(errno, EDOM);
}

static void *keep_errors(void *unused) {
  CHECK(!dlopen("absent.so", RTLD_NOW));
  check_errno();
  use_every_construct(check_errno, 2);
  use_every_construct(check_errno, 9);
  omp_set_max_active_levels(-1); // a warning
  CHECK(!omp_pause_resource_all(omp_pause_hard));
  check_errno();
  const char *error = dlerror();
  CHECK(error && strstr(error, "absent.so"));
  return unused;
}

static int signals, stop;
static pid_t ids[1 << 12];

static void on_signal(int number) {
  check_queries();
  count_up(&signals);
}

// Each thread that the teams have ever had gets signals, whatever it is doing by then.
static void *pester(void *unused) {
  while (!read_count(&stop)) {
    for (int i = 0; i < COUNT_OF(ids); i++) {
      pid_t id = read_count(&ids[i]);
      if (id)
        tgkill(getpid(), id, SIGUSR1);
    }
    usleep(20);
  }
  return unused;
}

static void note_thread(void) {
  __atomic_store_n(&ids[gettid() % COUNT_OF(ids)], gettid(), __ATOMIC_RELEASE);
}

static void *lead_teams(void *unused) {
  note_thread();
  omp_set_max_active_levels(2);
  for (int round = 0; round < 10; round++) {
#pragma omp parallel num_threads(1 + round % 3)
#pragma omp parallel num_threads(2 + omp_get_thread_num())
#pragma omp task
    note_thread();
  }
  return unused;
}

static void query_in_handlers(void) {
  pthread_t pesterer;
  CHECK(!sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL));
  in_allocator = abort; // the handler may have interrupted malloc
  raise(SIGUSR1);
  in_allocator = NULL;
  CHECK(!pthread_create(&pesterer, NULL, pester, NULL));
  for (int round = 0; round < 50 || read_count(&signals) < 2000; round++) {
    run_in_thread(lead_teams, 1 << 20);
    if (round % 10 == 0)
      CHECK(!omp_pause_resource_all(omp_pause_hard));
  }
  count_up(&stop);
  pthread_join(pesterer, NULL);
}

static void raise_once(void) {
  in_allocator = NULL;
  raise(SIGUSR1);
}

// The report of the settings allocates.
static void query_while_settings_load(void) {
  CHECK(!sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL));
  in_allocator = raise_once;
  CHECK(omp_get_num_places() >= 0);
  CHECK_EQUAL(signals, 1);
}

static void *use_small_stack(void *unused) {
  check_queries();
  // CHECK: warning: omp_set_num_threads(0)
  omp_set_num_threads(0);
  int members = 0;
#pragma omp parallel num_threads(3)
#pragma omp critical
  members++;
  CHECK_EQUAL(members, 3);
  omp_nest_lock_t unset;
  omp_init_nest_lock(&unset);
  // CHECK: error: omp_unset_nest_lock
  omp_unset_nest_lock(&unset);
  return unused;
}

static int is_past_constructs;

static void *use_while_cancelled(void *unused) {
  CHECK(!pthread_cancel(pthread_self()));
  omp_set_max_active_levels(-1);
  lead_teams(NULL);
  // This reads sysfs, as the first tasks of a large team do.
  omp_alloctrait_t spread = {omp_atk_partition, omp_atv_interleaved};
  omp_destroy_allocator(omp_init_allocator(omp_default_mem_space, 1, &spread));
  omp_display_env(0);
  CHECK(!omp_pause_resource_all(omp_pause_hard));
  is_past_constructs = 1;
  pthread_testcancel();
  abort();
}

static omp_lock_t lock;
static int calls;

static void count_in_critical(void) {
#pragma omp critical
  calls++;
}

static void count_in_named_critical(void) {
#pragma omp critical(allocator)
  calls++;
}

static void count_under_lock(void) {
  omp_set_lock(&lock);
  calls++;
  omp_unset_lock(&lock);
}

static void count_under_nest_lock(void) {
  static omp_nest_lock_t nest_lock;
  omp_set_nest_lock(&nest_lock);
  CHECK_EQUAL(omp_test_nest_lock(&nest_lock), 2);
  calls++;
  omp_unset_nest_lock(&nest_lock);
  omp_unset_nest_lock(&nest_lock);
}

static void count_after_queries(void) {
  check_queries();
  count_up(&calls);
}

static void *allocate(void *unused) {
  void *volatile block = malloc(32);
  free(block);
  return unused;
}

// libc calls free after a thread's last destructor, and that must leave no record behind.
static void use_inside_malloc(char guard) {
  if (guard == 'l')
    omp_init_lock(&lock);
  in_allocator = guard == 'c'   ? count_in_critical
                 : guard == 'n' ? count_in_named_critical
                 : guard == 'l' ? count_under_lock
                 : guard == 'r' ? count_under_nest_lock
                                : count_after_queries;
  allocate(NULL);
#pragma omp parallel for num_threads(3)
  for (int i = 0; i < 100; i++)
    allocate(NULL);
  long before = resident_memory();
  for (int i = 0; i < 1000; i++)
    run_in_thread(allocate, 1 << 20);
  CHECK(calls >= 2202);
  CHECK(getenv("IGNORE_MEMORY") || resident_memory() - before < 2 << 20);
}

int main(int argc, char **argv) {
  if (!strcmp(argv[1], "errors")) {
    clobbers_errno = 1;
    run_in_thread(keep_errors, 1 << 20);
    keep_errors(NULL);
  } else if (!strcmp(argv[1], "signals")) {
    query_in_handlers();
  } else if (!strcmp(argv[1], "interrupted")) {
    query_while_settings_load();
  } else if (!strcmp(argv[1], "cancelled")) {
    run_in_thread(use_while_cancelled, 1 << 20);
    CHECK(is_past_constructs);
  } else if (!strcmp(argv[1], "stack")) {
    run_in_thread(use_small_stack, PTHREAD_STACK_MIN);
  } else {
    use_inside_malloc(argv[2][0]);
  }
}
