// Each variable is read as people type it, and the right one wins where two overlap.
// RUN: %compile
// RUN: %run | FileCheck %s --check-prefix=DEFAULT
// DEFAULT-DAG: OMP_NUM_THREADS={{[0-9]+}} from {{affinity mask|cgroup quota}}
// DEFAULT-DAG: OMP_SCHEDULE=STATIC from default
// DEFAULT-DAG: OMP_PLACES= from default
// DEFAULT-DAG: OMP_MAX_ACTIVE_LEVELS=1 from default
// DEFAULT-DAG: LIBOMP_NUM_HIDDEN_HELPER_THREADS=8 from default
// DEFAULT-DAG: TOMTE_HOST_DEVICES=1 from default
// DEFAULT-DAG: TOMTE_RUN_AHEAD=TRUE from default

// RUN: env OMP_NUM_THREADS=$' 4, 3\r' OMP_DYNAMIC=' True ' OMP_CANCELLATION='"on"' \
// RUN:   OMP_SCHEDULE='MONOTONIC : Guided, 7' OMP_PROC_BIND=Spread,MASTER OMP_STACKSIZE=' 1 g' \
// RUN:   OMP_THREAD_LIMIT=+12 OMP_NUM_TEAMS_ALL=5 OMP_WAIT_POLICY=Active OMP_DEFAULT_DEVICE=initial \
// RUN:   OMP_THREADS_RESERVE='structured(5), free_agent(2)' \
// RUN:   OMP_TARGET_OFFLOAD=Disabled LIBOMPTARGET_INFO=0x10 LIBOMPTARGET_HEAP_SIZE=8MiB \
// RUN:   OMP_ALLOCATOR='omp_low_lat_mem_space:pinned=true,alignment=64' OMP_AFFINITY_FORMAT=' %%n' \
// RUN:   %run 2>&1 | FileCheck %s --check-prefix=TYPED --implicit-check-not=warning --strict-whitespace
// TYPED-DAG: OMP_NUM_THREADS=4,3 from OMP_NUM_THREADS (environment)
// TYPED-DAG: OMP_MAX_ACTIVE_LEVELS=255
// TYPED-DAG: OMP_DYNAMIC=TRUE
// TYPED-DAG: OMP_CANCELLATION=TRUE
// TYPED-DAG: OMP_SCHEDULE=MONOTONIC:GUIDED,7
// TYPED-DAG: OMP_PROC_BIND=SPREAD,PRIMARY
// TYPED-DAG: OMP_STACKSIZE=1G
// TYPED-DAG: OMP_THREAD_LIMIT=12
// TYPED-DAG: OMP_THREADS_RESERVE=structured(5),free_agent(2)
// TYPED-DAG: OMP_NUM_TEAMS=5
// TYPED-DAG: KMP_BLOCKTIME=infinite
// TYPED-DAG: OMP_DEFAULT_DEVICE=-1
// TYPED-DAG: OMP_TARGET_OFFLOAD=DISABLED
// TYPED-DAG: LIBOMPTARGET_INFO=16
// TYPED-DAG: LIBOMPTARGET_HEAP_SIZE=8M
// TYPED-DAG: OMP_ALLOCATOR=omp_low_lat_mem_space:alignment=64,pinned=true
// TYPED-DAG: OMP_AFFINITY_FORMAT= %n from

// RUN: env GOMP_STACKSIZE=1M OMP_STACKSIZE=2M KMP_STACKSIZE=3M OMP_WAIT_POLICY=active \
// RUN:   GOMP_SPINCOUNT=30k OMP_NUM_THREADS=2,2 OMP_NESTED=true OMP_MAX_ACTIVE_LEVELS=3 \
// RUN:   LIBOMP_NUM_HIDDEN_HELPER_THREADS=4 LIBOMP_USE_HIDDEN_HELPER_TASK=0 OMP_PROC_BIND=close \
// RUN:   KMP_AFFINITY=disabled OMP_NUM_TEAMS=2 OMP_NUM_TEAMS_ALL=5 \
// RUN:   %run | FileCheck %s --check-prefix=WINNER
// WINNER-DAG: OMP_STACKSIZE=3M from KMP_STACKSIZE (environment)
// WINNER-DAG: KMP_BLOCKTIME=300us from GOMP_SPINCOUNT
// WINNER-DAG: OMP_MAX_ACTIVE_LEVELS=3
// WINNER-DAG: LIBOMP_NUM_HIDDEN_HELPER_THREADS=0 from LIBOMP_USE_HIDDEN_HELPER_TASK
// WINNER-DAG: OMP_PROC_BIND=FALSE
// WINNER-DAG: OMP_NUM_TEAMS=2

// RUN: env OMP_STACKSIZE=1G KMP_STACKSIZE=3M KMP_ALL_THREADS=3 OMP_THREAD_LIMIT=5 KMP_BLOCKTIME=2m \
// RUN:   KMP_PLACE_THREADS=1c KMP_HW_SUBSET='1T x 1Socket' GOMP_CPU_AFFINITY=0 OMP_PLACES=cores \
// RUN:   %run 2>&1 | FileCheck %s --check-prefix=RIVALS --implicit-check-not=warning
// RIVALS: warning: ignoring GOMP_CPU_AFFINITY, since OMP_PLACES is set
// RIVALS: warning: ignoring KMP_PLACE_THREADS, since KMP_HW_SUBSET is set
// RIVALS: OMP_THREAD_LIMIT=3 from KMP_ALL_THREADS
// RIVALS: OMP_STACKSIZE=1G from OMP_STACKSIZE
// RIVALS: KMP_BLOCKTIME=120000000us
// RIVALS: KMP_HW_SUBSET=1s,1t from KMP_HW_SUBSET
// RUN: env KMP_AFFINITY=compact OMP_PROC_BIND=spread %run 2>&1 | grep 'ignoring OMP_PROC_BIND, since'
// RUN: env KMP_AFFINITY=nowarnings,compact OMP_PROC_BIND=spread %run 2>&1 | not grep warning
// RUN: env KMP_VERSION=t %run 2>&1 | grep '^Tomte [0-9]'

// The other runtimes' variables get one warning if they ask for what Tomte does not do.
// RUN: env KMP_DUPLICATE_LIB_OK=True KMP_PLAIN_BARRIER_PATTERN=dist,dist KMP_NESTING_MODE=1 \
// RUN:   KMP_TOPOLOGY_METHOD=' HWLOC' KMP_HANDLE_SIGNALS=False KMP_TASKING= KMP_SETTINGS=1 \
// RUN:   %run 2>&1 | FileCheck %s --check-prefix=UNUSED --implicit-check-not=warning
// UNUSED: warning: ignoring KMP_NESTING_MODE: use a list in OMP_NUM_THREADS
// UNUSED: KMP_PLAIN_BARRIER_PATTERN has no effect: it tunes
// RUN: %run 'KMP_INIT_AT_FORK=0| KMP_TOPOLOGY_METHOD = flat' 2>&1 | grep warning \
// RUN:   | FileCheck %s --check-prefix=FLAT --implicit-check-not=warning
// FLAT: warning: ignoring KMP_TOPOLOGY_METHOD
// RUN: env LIBOMPTARGET_NUM_INITIAL_STREAMS=4 KMP_SCHEDULE=guided,iterative %run 2>&1 | not grep warning
// RUN: env LIBOMPTARGET_PROFILE=out.json %run 2>&1 | grep 'ignoring LIBOMPTARGET_PROFILE'
// RUN: env KMP_NESTING_MODE=1 KMP_WARNINGS=off %run 2>&1 | not grep warning
// The manual names every variable in the two tables.
// RUN: grep -ohE '\b(K|G?O|LIBO)MP\w*_\w+' %root/runtime/src/settings/{unused_,}variables.c > names
// RUN: for name in $(sort -u names); do grep -qw $name %root/docs/settings.md || exit; done

// RUN: env OMP_SCHEDULE=dynamic,x OMP_STACKSIZE=99999999999G OMP_NUM_THREADS=40000 OMP_PLACES=8000 \
// RUN:   KMP_HW_SUBSET=8000s OMP_TOOL_LIBRARIES=$(printf %%070000d 0) \
// RUN:   %run 2>&1 | FileCheck %s --check-prefix=USELESS --implicit-check-not=warning
// USELESS: warning: ignoring OMP_NUM_THREADS="40000": expected a whole number from 1 to 32768
// USELESS: warning: ignoring OMP_SCHEDULE="dynamic,x": expected {{.*}}static|dynamic|guided|auto
// USELESS: warning: ignoring OMP_STACKSIZE="99999999999G": expected a size up to 1T
// USELESS: warning: ignoring OMP_TOOL_LIBRARIES: its value has 70000 characters, and the limit is 65535
// USELESS: warning: ignoring KMP_HW_SUBSET: it asks for more of a unit than
// USELESS: warning: 1 of the 1 listed places hold no CPU that this process may use; using the default
// USELESS: OMP_SCHEDULE=STATIC from default
// RUN: env OMP_SCHEDULE=x KMP_WARNINGS=off %run 2>&1 | not grep warning

// RUN: env OMP_DYNAMIC=false %run 'OMP_DYNAMIC=true| kmp_blocktime = 5 |NONSENSE=1' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ASSIGNED
// ASSIGNED: warning: kmp_set_defaults: ignoring "NONSENSE=1"
// ASSIGNED: OMP_DYNAMIC=TRUE from OMP_DYNAMIC (kmp_set_defaults)
// ASSIGNED: KMP_BLOCKTIME=5000us

// RUN: env OMP_DISPLAY_ENV=true OMP_NUM_THREADS=3 %run 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefix=DISPLAY --implicit-check-not=KMP_
// RUN: env OMP_DISPLAY_ENV=verbose OMP_NUM_THREADS=3 %run 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefixes=DISPLAY,VERBOSE
// DISPLAY: OPENMP DISPLAY ENVIRONMENT BEGIN
// DISPLAY-NEXT: _OPENMP='202111'
// DISPLAY: [host] OMP_NUM_THREADS='3'
// VERBOSE: [host] KMP_BLOCKTIME='{{[0-9]+}}us'
// DISPLAY: OPENMP DISPLAY ENVIRONMENT END
#include <omp.h>
#include <stdio.h>
#include <tomte.h>

static void print(const char *name, const char *value, const char *origin, void *out) {
  fprintf(out, "%s=%s from %s\n", name, value, origin);
}

int main(int argc, char **argv) {
  if (argc > 1)
    kmp_set_defaults(argv[1]);
  tomte_list_settings(print, stdout);
}
