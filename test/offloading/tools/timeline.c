// Target constructs in a dump, a trace and a profile.
// UNSUPPORTED: sanitizer, amdgcn, !clang-22
// DEFINE: %{tomte} = env PATH=bin:%build/bin:$PATH tomte
// RUN: %compile -g
// RUN: cp %root/test/tools/Inputs/read_{trace,profile}.py .
// The command binds a program to the libraries of its own tree, so the late device needs a tree.
// RUN: %if late-device %{ mkdir -p bin lib/tomte && cp %build/bin/tomte bin && \
// RUN:   ln -s %lib/* lib/tomte && ln -sf %build/test/late_device/libomptarget.so lib/tomte %}
// RUN: %{tomte} dump %run | FileCheck %s --check-prefix=DUMP
// RUN: %{tomte} profile --json -o profile.json %run
// RUN: python3 read_profile.py profile.json | FileCheck %s --check-prefix=PROFILE
// A device that cannot note times still gets a trace, with the host's times in their place.
// RUN: %if late-device %{ env LATE_NO_STAMPS=1 %{tomte} trace %run && \
// RUN:   python3 read_trace.py trace.json.gz | FileCheck %s --check-prefixes=TRACE,STREAM %}
// RUN: %{tomte} trace %run && python3 read_trace.py trace.json.gz | \
// RUN:   FileCheck %s --check-prefixes=TRACE%if !host-device %{,STREAM%}%if !host-device && !late-device %{,SHAPE%}

#include "check.h"

enum { N = 1024, ROUNDS = 4 };
static int table[N], sums[N];

int main(void) {
#line 15
#pragma omp target enter data map(to : sums)
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target map(to : table) nowait depend(inout : sums)
    sums[0] += table[0] + 1;
#pragma omp taskwait
  }
#pragma omp target exit data map(from : sums)
  CHECK_EQUAL(sums[0], ROUNDS);
  return 0;
}

// DUMP: target_begin target_enter_data target=1 device=0 {{.*}} at timeline.c:15
// DUMP: data_op_begin transfer_to_device{{.*}} target=1 {{.*}} bytes=4096
// DUMP: target_begin target_nowait target=2
// DUMP: submit_begin target=2

// PROFILE-DAG: enter data timeline.c:15 1
// PROFILE-DAG: copy to device timeline.c:15 1 sums 4096
// PROFILE-DAG: target timeline.c:17 4
// PROFILE-DAG: kernel timeline.c:17 4
// PROFILE-DAG: copy to device timeline.c:17 4 table 16384
// PROFILE-DAG: copy to host timeline.c:21 1 sums 4096

// TRACE: 3 arrow: target task timeline.c:17 -> target task timeline.c:17
// TRACE: 4 span: copy to device table {"bytes": 4096, "at": "timeline.c:17"}
// TRACE: 4 span: kernel timeline.c:17
// STREAM: 4 stream: copy to device table {"bytes": 4096, "at": "timeline.c:17"}
// STREAM: 4 stream: kernel timeline.c:17
// SHAPE-SAME: {"teams": 1, "threads": {{[0-9]+}}, "mode": "
// STREAM: track: device 0 stream
// TRACE: track: helper 1
