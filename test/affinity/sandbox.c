// A program that asks for no binding survives a filter that ends it for sched_setaffinity, also
// when its threads share a CPU and would otherwise be moved apart.
// UNSUPPORTED: emulated
// NO-VALGRIND: it lets no program install a filter
// RUN: %compile
// RUN: %run
#include "team_sizes.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void forbid_affinity(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_setaffinity, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(rules), rules}));
}

// The runtime sees all threads on one CPU, wherever they are.
int sched_getcpu(void) { return 0; }

static void meet_often(int size) {
  int arrivals = 0;
#pragma omp parallel
  for (int round = 1; round <= 8000 / size; round++) {
    count_up(&arrivals);
#pragma omp barrier
    CHECK(read_count(&arrivals) >= round * size);
  }
}

int main(void) {
  omp_get_max_threads(); // a service may install its filter after its first use of OpenMP
  forbid_affinity();
  AT_TEAM_SIZES(meet_often);
}
