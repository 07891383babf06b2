// The stall report shows the helper that runs a region, or the stream that has it, as does gdb.
// REQUIRES: host-device || late-device
// UNSUPPORTED: sanitizer, !clang-22
// DEFINE: %{late} = %build/test/late_device/libomptarget.so
// RUN: %compile
// RUN: env TOMTE_STALL_TIMEOUT=0.2 %run 2>&1 | \
// RUN:   FileCheck %s --check-prefixes=CHECK,%if late-device %{STREAM%} %else %{HELPER%}
// RUN: ln -s %lib/{libomp.so.5,tomte-gdb.py} %if late-device %{%{late}%} %else %{%lib/libomptarget.so%} .
// RUN: env TOMTE_STALL_SIGNAL=USR1 gdb -nx -batch -iex 'set debuginfod enabled off' -x tomte-gdb.py \
// RUN:   -ex 'run trap' -ex 'info omp' %t | \
// RUN:   FileCheck %s --check-prefixes=CHECK,%if late-device %{STREAM%} %else %{HELPER%}

#include <signal.h>
#include <unistd.h>

int main(int count, char **arguments) {
  // CHECK: thread 0 (initial, {{.*}}) waits for child tasks at {{.*}}stall.c:[[# @LINE + 14]]
  // HELPER-NEXT: held up by thread [[#HELPER:]]
  // HELPER: thread [[#HELPER]] (helper, {{.*}}) works
  // HELPER-NEXT: in the target region at {{.*}}stall.c:[[# @LINE + 4]]
  // STREAM: (helper, {{.*}})
  // STREAM: stream {{[0-9]+}} of device 0 ({{.*}}) has {{[0-9]+}} step{{s?}} to finish
  // STREAM-NEXT: its latest kernel is at {{.*}}stall.c:[[# @LINE + 1]]
#pragma omp target nowait
  {
    usleep(count > 1 ? 300000 : 1000000);
    if (count > 1)
      raise(SIGTRAP);
  }
  // The stall is here.
#pragma omp taskwait
}
