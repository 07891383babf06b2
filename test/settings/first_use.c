// Settings are read on the smallest stack, and leave errno and dlerror alone. With an argument they
// must also do without malloc and sched_setaffinity.
// Sanitizers have their own malloc, and need more stack.
// UNSUPPORTED: sanitizer
// NO-VALGRIND: the program replaces malloc
// RUN: %compile
// RUN: env OMP_NUM_THREADS=3,2 OMP_SCHEDULE='"dynamic,4"' OMP_WAIT_POLICY=passive OMP_STACKSIZE=16M \
// RUN:   KMP_DUPLICATE_LIB_OK=true SLURM_STEP_TASKS_PER_NODE='2(x3)' SLURM_NODEID=1 SLURM_LOCALID=1 \
// RUN:   %run plain
// RUN: env OMP_PLACES=cores %run
// RUN: env OMP_PLACES=numa_domains OMP_DISPLAY_ENV=verbose OMP_DISPLAY_AFFINITY=true %run
// RUN: env OMP_PLACES='{0:2,!1}:4:2,8000' OMP_SCHEDULE=x KMP_NESTING_MODE=1 %run
// RUN: env KMP_AFFINITY=verbose,norespect,granularity=numa,scatter KMP_HW_SUBSET=1n,1l2,1t %run
// RUN: env OMP_PROC_BIND=true KMP_HW_SUBSET=8000c MPI_LOCALNRANKS=2 MPI_LOCALRANKID=1 %run
#include "check.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Thread_local volatile int is_watched;
static volatile int unwanted_calls;

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *malloc(size_t size) {
  if (is_watched)
    unwanted_calls++;
  return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
  if (is_watched)
    unwanted_calls++;
  return __libc_calloc(count, size);
}

int sched_setaffinity(pid_t thread, size_t bytes, const cpu_set_t *mask) {
  if (is_watched)
    unwanted_calls++;
  return (int)syscall(SYS_sched_setaffinity, thread, bytes, mask);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

__attribute__((noinline)) static int sum_in_a_team(void) {
  int sum = 0;
#pragma omp parallel for num_threads(3) schedule(runtime) reduction(+ : sum)
  for (int i = 1; i <= 100; i++)
    sum += i;
  return sum;
}

static void *use_first(void *is_plain) {
  CHECK(!dlsym(RTLD_DEFAULT, "no_such_function"));
  errno = EDOM;
  is_watched = is_plain != NULL;
  CHECK(omp_get_num_procs() > 0);
  is_watched = 0;
  CHECK_EQUAL(errno, EDOM);
  CHECK(dlerror());
  CHECK_EQUAL(unwanted_calls, 0);
  CHECK_EQUAL(sum_in_a_team(), 5050);
  return NULL;
}

int main(int argc, char **argv) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  CHECK_EQUAL(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN), 0);
  pthread_t thread;
  CHECK_EQUAL(pthread_create(&thread, &attributes, use_first, argc > 1 ? argv[1] : NULL), 0);
  pthread_join(thread, NULL);
}
