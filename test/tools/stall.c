// The stall report says what each thread waits for and who holds it: after a timeout, on a signal,
// and in gdb, from a live process and from a core file.
// UNSUPPORTED: sanitizer, emulated
// DEFINE: %{gdb} = gdb -nx -batch -iex 'set debuginfod enabled off' -x %lib/tomte-gdb.py
// RUN: %compile -O0 -g
// RUN: env TOMTE_STALL_TIMEOUT=0.3 %run await 2>&1 | FileCheck %s --check-prefixes=TIMEOUT,CHECK,OWN
// RUN: env TOMTE_STALL_SIGNAL=usr1 %run signal 2>&1 | FileCheck %s --check-prefixes=SIGNAL,CHECK,OWN
// TIMEOUT: tomte: stall report for process {{[0-9]+}}: thread {{[0-9]+}} has waited for over 0.3 s
// SIGNAL: tomte: stall report for process {{[0-9]+}}: asked for by a signal

// The ids are those of the tool: a dump's thread numbers.
// RUN: %{gdb} -ex 'set environment OMP_TOOL_LIBRARIES %lib/tools/libtomte-dump.so' \
// RUN:   -ex 'run trap > events' -ex 'info omp' -ex 'gcore core' %t > live
// RUN: FileCheck %s --check-prefixes=CHECK,GDB < live
// RUN: %{gdb} -ex 'info omp' -ex 'omp-thread 9' -ex 'omp-thread T1' -ex bt %t core &> dead
// RUN: FileCheck %s --check-prefixes=CHECK,GDB,SELECT < dead
// RUN: diff <(grep '^   *[a-z]' live) <(grep '^   *[a-z]' dead) && rm core

// A process that nothing observes keeps no records, and its stacks have to do.
// RUN: %{gdb} -ex 'run trap' -ex 'info omp' %t | FileCheck %s --check-prefix=STACKS

#include "check.h"

#include <omp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static omp_lock_t lock;
static int arrivals;

// Without a tool nothing says that the others have begun to wait, so they are given time.
static void ask_for_report(const char *mode) {
  while (__atomic_load_n(&arrivals, __ATOMIC_RELAXED) < 3)
    usleep(1000);
  usleep(300000);
  if (strcmp(mode, "await") != 0)
    raise(strcmp(mode, "signal") == 0 ? SIGUSR1 : SIGTRAP);
  sleep(1);
  _exit(0);
}

static void arrive(void) { __atomic_fetch_add(&arrivals, 1, __ATOMIC_RELAXED); }

int main(int count, char **arguments) {
  // The libraries catch no signal unless they are asked to.
  omp_init_lock(&lock);
  struct sigaction action;
  for (int number = 1; number < 32 && !getenv("TOMTE_STALL_SIGNAL"); number++)
    CHECK(sigaction(number, NULL, &action) == 0 &&
          (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN));

  omp_event_handle_t event = (omp_event_handle_t)0;
#pragma omp parallel num_threads(4)
  {
    int number = omp_get_thread_num();
    if (number == 1)
      omp_set_lock(&lock);
#pragma omp barrier
    if (number == 0) {
      // CHECK: thread 0 (initial, LWP {{[0-9]+}}
      // GDB-SAME: OMPT id 1)
      // CHECK-SAME: works
      // CHECK-NEXT: number 0 of 4 in the region at
      // STACKS: LWP {{[0-9]+}} works at {{.*}}stall.c:
      ask_for_report(arguments[count - 1]);
    } else if (number == 1) {
      // CHECK: thread [[#HOLDER:]] (worker, {{.*}}) waits at the barrier at
      // GDB-SAME: stall.c:[[# @LINE + 5]]
      // CHECK-NEXT: held up by thread {{[0-9]+}}, thread {{[0-9]+}}, thread {{[0-9]+$}}
      // CHECK-NEXT: number 1 of 4
      // STACKS-DAG: is in {{.*}} at {{.*}}stall.c:[[# @LINE + 2]]
      arrive();
#pragma omp barrier
    } else if (number == 2) {
      // CHECK: waits for the lock 0x{{[0-9a-f]+}} at
      // GDB-SAME: stall.c:[[# @LINE + 6]]
      // OWN-SAME: test+0x
      // CHECK-NEXT: held by thread [[#HOLDER]], which took it at
      // GDB-SAME: stall.c:[[# @LINE - 22]]
      // STACKS-DAG: is in {{.*}} at {{.*}}stall.c:[[# @LINE + 2]]
      arrive();
      omp_set_lock(&lock);
    } else {
      // CHECK: waits for child tasks at
      // CHECK: the event of the task created at {{.*}} is not fulfilled
      // STACKS: run the program with TOMTE_STALL_SIGNAL
#pragma omp task detach(event)
      arrive();
#pragma omp taskwait
      (void)event;
    }
    CHECK(!"anybody gets here");
  }
}
// SELECT: No thread has the OMPT id '9'. The ids are: 1, {{[2-4], [2-4], [2-4]}}.
// SELECT: ask_for_report
