// The search for losses generates the same workloads from the same seeds, passes them on a sound
// runtime, and reports a runtime that is slow, greedy, wrong or stuck.
// This file is the faulty runtime: a library that stands in front of Tomte.
// REQUIRES: gcc
// UNSUPPORTED: emulated
// NO-VALGRIND: it tests the benchmarks, which a script runs

// RUN: %gcc -shared -fPIC %s -o libplanted.so
// RUN: %gcc -O1 -I%root/bench/{support,host} -I%root/test/support %root/bench/search/*.c \
// RUN:   %root/bench/{support/bench,host/leaves,host/neighbour}.c -L. -lplanted -lm -o search-gcc
// RUN: for folder in sound faulty; do mkdir $folder; cp -s $PWD/libplanted.so %lib/libgomp.so.1 %lib/libomp.so* $folder; done
// DEFINE: %{search} = python3 -B %root/bench/search.py --programs . --compiler gcc --tomte faulty --against sound

// A seed's workload does not depend on the process, or on the seeds before it.
// RUN: %{search} --list --seeds 1-200 > all
// RUN: %{search} --list --seeds 101-200 | diff - <(tail -n 100 all)
// RUN: test $(cut -d' ' -f2- all | sort -u | wc -l) = 200

// The first workload of each shape gives the right result.
// RUN: sed -E 's/;.*//; s/ [0-9]+//g' all | sort -su -k2 | while read -r seed _; do \
// RUN:   LD_LIBRARY_PATH=sound timeout 60 ./search-gcc $seed || exit; done > figures
// RUN: test $(wc -l < figures) -ge 25

// DEFINE: %{one} = --seeds $(grep -m1 'tasks: one producer.*alone' all | cut -d' ' -f1) --timeout 60
// RUN: %{search} %{one} --ratio 1e6 | FileCheck %s --check-prefix=SOUND
// SOUND: | all {{ *}}| 1 {{ *}}| 0 {{ *}}| 0 {{ *}}|
// RUN: env FAULT=slow not %{search} %{one} | FileCheck %s --check-prefixes=SLOW,REPLAY
// SLOW: Worst ratios of time:
// SLOW-NEXT: MISSED: {{.*}} median of 7
// RUN: env FAULT=greedy not %{search} %{one} --ratio 1e6 | FileCheck %s --check-prefixes=GREEDY,REPLAY
// GREEDY: Worst ratios of memory:
// GREEDY-NEXT: MISSED:
// RUN: env FAULT=wrong not %{search} %{one} | FileCheck %s --check-prefixes=WRONG,REPLAY
// WRONG: FAILED, status 1: {{.*}}runs
// RUN: env FAULT=stuck not %{search} %{one} --timeout 0.2 | FileCheck %s --check-prefixes=STUCK,REPLAY
// STUCK: HANG
// REPLAY-NEXT: tasks: one producer
// REPLAY-NEXT: LD_LIBRARY_PATH={{.*}}/faulty {{.*}}/search-gcc {{[0-9]+}}

#include "check.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static bool has_fault(const char *name) {
  const char *fault = getenv("FAULT"), *folders = getenv("LD_LIBRARY_PATH");
  return fault && !strcmp(fault, name) && folders && strstr(folders, "/faulty");
}

// The slow runtime only speeds up the program's clock, so the test depends on no real time.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
int clock_gettime(clockid_t clock, struct timespec *time) {
  int status = ((__typeof__(clock_gettime) *)dlsym(RTLD_NEXT, __func__))(clock, time);
  Dl_info caller;
  if (has_fault("slow") && dladdr(__builtin_return_address(0), &caller) &&
      strstr(caller.dli_fname, "search-gcc"))
    *time = (struct timespec){.tv_sec = time->tv_sec * 100000 + time->tv_nsec / 10000};
  return status;
}

void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags) {
  static bool has_taken_memory;
  if (has_fault("greedy") && !has_taken_memory) {
    has_taken_memory = true;
    CHECK(mmap(NULL, 64 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
               -1, 0) != MAP_FAILED);
  }
  if (has_fault("stuck"))
    pause();
  for (int runs = has_fault("wrong") ? 2 : 1; runs > 0; runs--)
    ((__typeof__(GOMP_parallel) *)dlsym(RTLD_NEXT, __func__))(body, data, threads, flags);
}
