// A child can use data that another thread of its parent was in the middle of copying at the fork.
// The copy is held up by a page that cannot be touched.
// REQUIRES: host-device
// UNSUPPORTED: sanitizer
// NO-VALGRIND: the child loses the records of the other thread's construct
// RUN: %compile
// RUN: %run
#include "child.h"

#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>

enum { BYTES = 1 << 16 };

static char *bytes;
static sem_t is_copying, has_forked;

static void allow(int protection) { CHECK(!mprotect(bytes, BYTES, protection)); }

static void wait_for_fork(int signal_number) {
  sem_post(&is_copying);
  sem_wait(&has_forked);
  allow(PROT_READ | PROT_WRITE);
}

static void *enter(void *unused) {
#pragma omp target enter data map(to : bytes[ : BYTES])
  return unused;
}

static void *refresh(void *unused) {
#pragma omp target enter data map(always, to : bytes[ : BYTES])
  return unused;
}

static void *leave(void *unused) {
#pragma omp target exit data map(from : bytes[ : BYTES])
  return unused;
}

static int stays_mapped;

static void use_in_child(void) {
  allow(PROT_READ | PROT_WRITE);
  CHECK_EQUAL(omp_target_is_present(bytes, 0), stays_mapped);
  char seen = 0;
#pragma omp target map(to : bytes[ : BYTES]) map(from : seen)
  seen = bytes[BYTES - 1];
  CHECK(seen == 7);
}

static void fork_during(void *(*construct)(void *)) {
  pthread_t thread;
  allow(PROT_NONE);
  CHECK(!pthread_create(&thread, NULL, construct, NULL));
  sem_wait(&is_copying);
  stays_mapped = construct == refresh;
  CHECK_EQUAL(status_of_child(use_in_child), 0);
  sem_post(&has_forked);
  pthread_join(thread, NULL);
}

int main(void) {
  bytes = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  bytes[BYTES - 1] = 7;
  sem_init(&is_copying, 0, 0);
  sem_init(&has_forked, 0, 0);
  CHECK(!sigaction(SIGSEGV, &(struct sigaction){.sa_handler = wait_for_fork}, NULL));
  fork_during(enter);
  fork_during(refresh);
  leave(NULL);
  fork_during(leave);
}
