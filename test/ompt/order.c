// The events of every host construct, in each thread's order, under both ABIs. The first case has
// all of them. The others leave out the frame of the region, whose nesting the referee checks.
// UNSUPPORTED: emulated
// DEFINE: %{cases} = worksharing single ordering mutexes tasks dependences cancellation
// DEFINE: %{dump} = env OMP_CANCELLATION=true OMP_TOOL_LIBRARIES=%lib/tools/libtomte-dump.so
// DEFINE: %{frame} = thread_|finalize|l_task_|implicit_task|parallel_|_parallel|_teams|wait_.* barrier
// RUN: %compile -O0 -w %if clang %{-fopenmp-version=52%}
// RUN: %{dump} %run regions | sort -s -k1,1 | FileCheck %s --check-prefix=FULL \
// RUN:   -DBARRIER=barrier_%if gcc %{implementation%} %else %{explicit%}
// RUN: for name in %{cases}; do echo "== $name"; %{dump} %run $name | sort -s -k1,1 | \
// RUN:   grep -Ev '%{frame}' || exit; done | \
// RUN:   FileCheck %s --check-prefixes=CHECK,%if gcc %{GCC%} %else %{CLANG%}
// RUN: %if gcc %{%gcc%} %else %{%clang%} -O0 -shared -fPIC %S/Inputs/referee.c -o referee.so
// RUN: for name in regions %{cases}; do \
// RUN:   env OMP_CANCELLATION=true OMP_TOOL_LIBRARIES=./referee.so %run $name 2>&1 | \
// RUN:   grep 'left open: 0 tasks, 0 regions' || exit; done

#include "cases.h"

#include <omp.h>
#include <sched.h>

static _Thread_local volatile int sink;
static int x, y, is_taken;

// FULL: T1 thread_begin initial
// FULL-NEXT: T1 initial_task_begin parallel=1 task=1 index=1 size=1
// FULL-NEXT: T1 parallel_begin team|invoker_runtime parallel=2 task=1 requested=2 at order.c:
// FULL-NEXT: T1 implicit_task_begin parallel=2 task=[[#PRIMARY:]] index=0 size=2
// FULL-NEXT: T1 sync_region_begin [[BARRIER]] parallel=2 task=[[#PRIMARY]] at [[AT:order.c:[0-9]+]]
// FULL-NEXT: T1 sync_region_wait_begin [[BARRIER]] parallel=2 task=[[#PRIMARY]] at [[AT]]
// FULL-NEXT: T1 sync_region_wait_end [[BARRIER]] parallel=2 task=[[#PRIMARY]] at [[AT]]
// FULL-NEXT: T1 sync_region_end [[BARRIER]] parallel=2 task=[[#PRIMARY]] at [[AT]]
// FULL-NEXT: T1 parallel_begin team|{{.*}} parallel=[[#INNER:]] task=[[#PRIMARY]] requested=1
// FULL-NEXT: T1 implicit_task_begin parallel=[[#INNER]] task={{[0-9]+}} index=0 size=1
// FULL-COUNT-4: T1 sync_region{{.*}} barrier_implicit_parallel
// FULL-NEXT: T1 implicit_task_end
// FULL-NEXT: T1 parallel_end team|{{.*}} parallel=[[#INNER]] task=[[#PRIMARY]]
// FULL-NEXT: T1 sync_region_begin barrier_implicit_parallel parallel=2 task=[[#PRIMARY]] at
// FULL-NEXT: T1 sync_region_wait_begin barrier_implicit_parallel parallel=2
// FULL-NEXT: T1 sync_region_wait_end barrier_implicit_parallel parallel=0
// FULL-NEXT: T1 sync_region_end barrier_implicit_parallel parallel=0
// FULL-NEXT: T1 implicit_task_end parallel=0 task=[[#PRIMARY]] index=0
// FULL-NEXT: T1 parallel_end team|invoker_runtime parallel=2 task=1
// FULL-NEXT: T1 parallel_begin league|invoker_runtime parallel=5 task=1 requested=1
// FULL-NEXT: T1 initial_task_begin parallel=5 task=6 index=0 size=1
// FULL-COUNT-4: T1 sync_region{{.*}} barrier_teams
// FULL-NEXT: T1 initial_task_end parallel=0 task=6
// FULL-NEXT: T1 parallel_end league|invoker_runtime parallel=5 task=1
// FULL-NEXT: T1 initial_task_end parallel=1 task=1 index=1
// FULL-NEXT: T1 thread_end thread=1
// FULL-NEXT: T1 finalize
// FULL-NEXT: T2 thread_begin worker
// FULL-NEXT: T2 implicit_task_begin parallel=2 task=[[#WORKER:]] index=1 size=2
// FULL-COUNT-4: T2 sync_region{{.*}} [[BARRIER]] parallel=2 task=[[#WORKER]] at [[AT]]
// FULL: T2 parallel_end
// FULL-COUNT-4: T2 sync_region{{.*}} barrier_implicit_parallel {{.*}} task=[[#WORKER]]{{$}}
// FULL-NEXT: T2 implicit_task_end parallel=0 task=[[#WORKER]] index=1
// FULL-NEXT: T2 thread_end thread=2
static void regions(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp barrier
#pragma omp parallel if (0)
    sink = 1;
  }
#pragma omp teams num_teams(1)
  sink = 2;
}

// gcc makes no call for a static loop, `masked` or `distribute`, nor clang for each section.
// CHECK: == worksharing
// CLANG-NEXT: work_begin loop_static parallel=2 task=2 count=8
// CLANG-NEXT: dispatch ws_loop_chunk parallel=2 task=2 start=0 iterations=8
// CLANG-NEXT: work_end loop_static
// CHECK-NEXT: work_begin loop_guided parallel=2 task=2 count=8
// CHECK-NEXT: dispatch ws_loop_chunk parallel=2 task=2 start=0 iterations=8
// CHECK-NEXT: work_end loop_guided
// CHECK-NEXT: work_begin loop_dynamic parallel=2 task=2 count=8
// CHECK-NEXT: dispatch ws_loop_chunk parallel=2 task=2 start=0
// CHECK-NEXT: work_end loop_dynamic
// CHECK-NEXT: sync_region_begin barrier_implicit_workshare
// CHECK-NEXT: sync_region_end barrier_implicit_workshare
// CHECK-NEXT: work_begin sections parallel=2 task=2 count=2
// CHECK-NEXT: dispatch section
// GCC-NEXT: dispatch section
// CHECK-NEXT: work_end sections
// CLANG-NEXT: masked_begin parallel=2 task=2
// CLANG-NEXT: masked_end parallel=2 task=2
// CLANG-NEXT: work_begin distribute parallel=3 task=3 count=8
// CLANG-NEXT: dispatch distribute_chunk parallel=3 task=3 start=0 iterations=8
// CLANG-NEXT: work_end distribute
static void worksharing(void) {
#pragma omp parallel num_threads(1)
  {
#pragma omp for schedule(static) nowait
    for (int i = 0; i < 8; i++)
      sink = i;
#pragma omp for schedule(guided, 8) nowait
    for (int i = 0; i < 8; i++)
      sink = i;
#pragma omp for schedule(dynamic, 4)
    for (int i = 0; i < 8; i++)
      sink = i;
#pragma omp sections nowait
    {
#pragma omp section
      sink = 1;
#pragma omp section
      sink = 2;
    }
#pragma omp masked
    sink = 3;
  }
#pragma omp teams distribute num_teams(1)
  for (int i = 0; i < 8; i++)
    sink = i;
}

// CHECK-NEXT: == single
// CHECK-NEXT: T1 work_begin single_executor
// CHECK-NEXT: T1 work_end single_executor
// CHECK-COUNT-4: T1 sync_region_{{.*}} barrier_implementation
// CLANG-NEXT: T1 reduction_begin
// CLANG-NEXT: T1 reduction_end
// GCC-NEXT: T1 mutex_acquire atomic
// GCC-NEXT: T1 mutex_acquired atomic
// GCC-NEXT: T1 mutex_released atomic
// CHECK-NEXT: T2 work_begin single_other
// CHECK-NEXT: T2 work_end single_other
static void single(void) {
#pragma omp parallel num_threads(2) reduction(+ : x, y)
  {
    int copied = 0;
    while (omp_get_thread_num() == 1 && !__atomic_load_n(&is_taken, __ATOMIC_RELAXED))
      sched_yield();
#pragma omp single copyprivate(copied)
    __atomic_store_n(&is_taken, copied = 1, __ATOMIC_RELAXED);
    x = y = copied;
  }
}

// CHECK: == ordering
// CHECK: T2 work_begin loop_static {{.*}} count=2
// CHECK-NEXT: T2 dispatch ws_loop_chunk {{.*}} start=1 iterations=1
// CHECK-NEXT: T2 mutex_acquire ordered id=[[TURN:0x[0-9a-f]+]]
// CHECK-NEXT: T2 mutex_acquired ordered id=[[TURN]]
// CHECK-NEXT: T2 mutex_released ordered id=[[TURN]]
// CHECK-NEXT: T2 work_end loop_static
// CHECK-NEXT: T2 work_begin loop_static
// CHECK-NEXT: T2 dispatch ws_loop_chunk
// CHECK-NEXT: T2 dependences task={{[0-9]+}} sink:0
// CHECK-NEXT: T2 dependences task={{[0-9]+}} source:1
// CHECK-NEXT: T2 work_end loop_static
static void ordering(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp for ordered schedule(static, 1) nowait
    for (int i = 0; i < 2; i++) {
#pragma omp ordered
      sink = i;
    }
#pragma omp for ordered(1) schedule(static, 1) nowait
    for (int i = 0; i < 2; i++) {
#pragma omp ordered depend(sink : i - 1)
      sink = i;
#pragma omp ordered depend(source)
    }
  }
}

// clang does an atomic update without the runtime, and gcc a flush.
// CHECK-NEXT: == mutexes
// CHECK-NEXT: lock_init lock id=[[LOCK:0x[0-9a-f]+]] hint=2 at order.c:[[# @LINE + 24]]
// CHECK-NEXT: mutex_acquire lock id=[[LOCK]]
// CHECK-NEXT: mutex_acquired lock id=[[LOCK]]
// CHECK-NEXT: mutex_acquire test_lock id=[[LOCK]]
// CHECK-NEXT: mutex_released lock id=[[LOCK]]
// CHECK-NEXT: lock_destroy lock id=[[LOCK]]
// CHECK-NEXT: lock_init nest_lock id=[[NEST:0x[0-9a-f]+]]
// CHECK-NEXT: mutex_acquire test_nest_lock id=[[NEST]]
// CHECK-NEXT: mutex_acquired test_nest_lock id=[[NEST]]
// CHECK-NEXT: mutex_acquire nest_lock id=[[NEST]]
// CHECK-NEXT: nest_lock_begin id=[[NEST]]
// CHECK-NEXT: nest_lock_end id=[[NEST]]
// CHECK-NEXT: mutex_released nest_lock id=[[NEST]]
// CHECK-NEXT: lock_destroy nest_lock id=[[NEST]]
// CHECK-NEXT: mutex_acquire critical id=[[NAME:0x[0-9a-f]+]]
// CHECK-NEXT: mutex_acquired critical id=[[NAME]]
// CHECK-NEXT: mutex_released critical id=[[NAME]]
// GCC-NEXT: mutex_acquire atomic
// GCC-NEXT: mutex_acquired atomic
// GCC-NEXT: mutex_released atomic
// CLANG-NEXT: flush
// CHECK-NEXT: error warning message="note"
static void mutexes(void) {
  omp_lock_t lock;
  omp_init_lock_with_hint(&lock, omp_sync_hint_contended);
  omp_set_lock(&lock);
  omp_test_lock(&lock);
  omp_unset_lock(&lock);
  omp_destroy_lock(&lock);
  omp_nest_lock_t nest;
  omp_init_nest_lock(&nest);
  omp_test_nest_lock(&nest);
  omp_set_nest_lock(&nest);
  omp_unset_nest_lock(&nest);
  omp_unset_nest_lock(&nest);
  omp_destroy_nest_lock(&nest);
#pragma omp critical(name)
  sink = 1;
  static long double wide;
#pragma omp atomic
  wide += 1;
#pragma omp flush
#pragma omp error at(execution) severity(warning) message("note")
}

// clang does not tell the runtime of `mergeable`.
// CHECK-NEXT: == tasks
// CLANG-NEXT: task_create explicit|undeferred|untied|final task=2 parent=1 dependences=no
// GCC-NEXT: task_create explicit|undeferred|untied|final|mergeable task=2 parent=1
// CHECK-NEXT: task_schedule switch prior=1 next=2
// CHECK-NEXT: task_create explicit|undeferred|final task=3 parent=2
// CHECK-NEXT: task_schedule switch prior=2 next=3
// CHECK-NEXT: task_schedule complete prior=3 next=2
// CHECK-NEXT: task_schedule complete prior=2 next=1
// CHECK-NEXT: task_create explicit|undeferred|untied task=4 parent=1
// CHECK-NEXT: task_schedule switch prior=1 next=4
// CHECK-NEXT: sync_region_begin taskwait parallel=1 task=4
// CHECK-NEXT: sync_region_wait_begin taskwait
// CHECK-NEXT: sync_region_wait_end taskwait
// CHECK-NEXT: sync_region_end taskwait
// CHECK-NEXT: task_schedule complete prior=4 next=1
// CHECK-NEXT: sync_region_begin taskgroup parallel=1 task=1
// CHECK-NEXT: work_begin taskloop parallel=1 task=1 count=8
// CHECK-NEXT: task_create explicit|undeferred task=5 parent=1
// CHECK-NEXT: task_schedule switch prior=1 next=5
// CHECK-NEXT: dispatch taskloop_chunk parallel=1 task=5 start=0 iterations=4
// CHECK-NEXT: task_schedule complete prior=5 next=1
// CHECK-NEXT: task_create explicit|undeferred task=6 parent=1
// CHECK-NEXT: task_schedule switch prior=1 next=6
// CHECK-NEXT: dispatch taskloop_chunk parallel=1 task=6 start=4 iterations=4
// CHECK-NEXT: task_schedule complete prior=6 next=1
// CHECK-NEXT: work_end taskloop
// CHECK-NEXT: sync_region_wait_begin taskgroup
// CHECK-NEXT: sync_region_wait_end taskgroup
// CHECK-NEXT: sync_region_end taskgroup
static void tasks(void) {
#pragma omp task final(1) untied mergeable
  {
#pragma omp task
    sink = 1;
  }
#pragma omp task if (0) untied
  {
#pragma omp taskwait
  }
#pragma omp taskgroup
#pragma omp taskloop num_tasks(2) nogroup
  for (int i = 0; i < 8; i++)
    sink = i;
}

// CHECK-NEXT: == dependences
// CHECK-NEXT: task_create explicit task=3 parent=2 dependences=yes
// CHECK-NEXT: dependences task=3 inout:[[X:0x[0-9a-f]+]]
// CLANG-NEXT: task_schedule switch prior=2 next=3
// GCC-NEXT: task_schedule yield prior=2 next=3
// CHECK-NEXT: task_schedule detach prior=3 next=2
// CHECK-NEXT: task_create explicit task=4 parent=2 dependences=yes
// CLANG-NEXT: dependences task=4 in:[[X]] mutexinoutset:[[Y:0x[0-9a-f]+]]
// GCC-NEXT: dependences task=4 mutexinoutset:[[Y:0x[0-9a-f]+]] in:[[X]]
// CHECK-NEXT: task_dependence source=3 sink=4
// CHECK-NEXT: task_schedule late_fulfill prior=3 next=0
// CHECK-NEXT: task_schedule yield prior=2 next=4
// CHECK-NEXT: task_schedule complete prior=4 next=2
// CHECK-NEXT: task_create taskwait|undeferred|mergeable task=5 parent=2 dependences=yes
// CHECK-NEXT: dependences task=5 in:[[Y]]
// CHECK-NEXT: task_schedule taskwait_complete prior=5 next=0
// CHECK-NEXT: task_create explicit task=6
// CHECK-NEXT: task_schedule switch prior=2 next=6
// CHECK-NEXT: task_schedule early_fulfill prior=6 next=0
// CHECK-NEXT: task_schedule complete prior=6 next=2
static void dependences(void) {
  omp_event_handle_t late = (omp_event_handle_t)0, early = late;
#pragma omp parallel num_threads(1)
  {
#pragma omp task detach(late) depend(out : x)
    sink = 1;
#pragma omp taskyield // gcc's team of one has queued it
#pragma omp task depend(in : x) depend(mutexinoutset : y)
    sink = 2;
#pragma omp taskyield
    omp_fulfill_event(late);
#pragma omp taskyield
#pragma omp taskwait depend(in : y)
#pragma omp task detach(early)
    omp_fulfill_event(early);
  }
}

// CHECK-NEXT: == cancellation
// CHECK: dispatch ws_loop_chunk
// CHECK-NEXT: T1 cancel loop|activated task=2
// CHECK-NEXT: T1 work_end loop_dynamic
// CHECK: T1 task_schedule switch prior=2 next=3
// CHECK-NEXT: T1 cancel taskgroup|activated task=3
// CHECK-NEXT: T1 task_schedule cancel prior=3 next=2
// CHECK: T1 cancel taskgroup|discarded_task task=4
// CHECK-NEXT: T1 task_schedule cancel prior=4 next=2
// CHECK: T1 sync_region_end taskgroup
// CHECK-NEXT: T1 cancel parallel|activated
// CHECK-NEXT: T2 cancel parallel|detected
// CHECK-NOT: cancel
static void cancellation(void) {
#pragma omp parallel num_threads(1)
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 1; i++) {
#pragma omp cancel for
    }
#pragma omp taskgroup
    {
#pragma omp task if (0)
      {
#pragma omp cancel taskgroup
      }
#pragma omp task
      sink = 1;
    }
  }
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) {
#pragma omp cancel parallel
    }
    for (;;) {
#pragma omp cancellation point parallel
    }
  }
}

MAIN_OF_CASES(CASE(regions), CASE(worksharing), CASE(single), CASE(ordering), CASE(mutexes),
              CASE(tasks), CASE(dependences), CASE(cancellation))
