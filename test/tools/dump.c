// A dump is in order with the program's output, names lines, and survives a crash.
// UNSUPPORTED: sanitizer, emulated
// RUN: %compile -O0
// RUN: not --crash %build/bin/tomte dump %run > lines
// RUN: sort -s -k1,1 lines | FileCheck %s
// RUN: tail -n 3 lines | FileCheck %s --check-prefix=LAST
// RUN: not --crash env PMI_RANK=2 %build/bin/tomte dump -o events.txt %run | not grep T1
// RUN: sort -s -k1,1 events.rank2.txt | FileCheck %s
// RUN: %compile -O0 -Wl,--no-as-needed %lib/tools/libtomte-dump.so
// RUN: not --crash %run | sort -s -k1,1 | FileCheck %s

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static omp_lock_t lock;

int main(void) {
  // CHECK: T1 thread_begin initial
  // CHECK: T1 lock_init lock id=[[LOCK:0x[0-9a-f]+]] hint=0 at dump.c:[[# @LINE + 1]]
  omp_init_lock(&lock);
  // CHECK: T1 parallel_begin team{{.*}} parallel=[[#TEAM:]] task=1 requested=2 at dump.c:
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    // CHECK: T1 task_create explicit{{.*}} task=[[#TASK:]] {{.*}} dependences=yes at dump.c:
    // CHECK-NEXT: T1 dependences task=[[#TASK]] in:[[LOCK]]
#pragma omp task depend(in : lock)
    puts("in the task");
  }
  // LAST: about to lock
  printf("about to lock\n");
  // LAST-NEXT: T1 mutex_acquire lock
  // LAST-NEXT: T1 mutex_acquired lock id={{.*}} at dump.c:[[# @LINE + 1]]
  omp_set_lock(&lock);
  abort();
}
// CHECK: T1 parallel_end team{{.*}} parallel=[[#TEAM]]
// CHECK: T2 thread_begin worker
// CHECK-NEXT: T2 implicit_task_begin parallel=[[#TEAM]] task={{[0-9]+}} index=1 size=2
