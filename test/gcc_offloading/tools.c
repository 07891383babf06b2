// The tools see gcc's target constructs, at their lines.
int main(int count, char **arguments) {
  (void)arguments;
  static int cells[1024];
  int *unmapped = cells;
#pragma omp target enter data map(to : cells)
  for (int round = 0; round < 2; round++) {
#pragma omp target nowait depend(inout : cells)
    cells[0]++;
  }
#pragma omp target exit data map(from : cells) depend(in : cells)
  if (count == 2) {
#pragma omp target
    *unmapped = 1;
  } else if (count == 3) {
#pragma omp target enter data map(alloc : cells)
  }
  return cells[0] != 2;
}

// DEFINE: %{tomte} = env -u LD_PRELOAD %build/bin/tomte
// RUN: %compile -O0 -g
// RUN: cp %root/test/tools/Inputs/read_{trace,profile}.py .
// RUN: %{tomte} dump %run | FileCheck %s --check-prefix=DUMP
// DUMP: target_begin target_enter_data target=1 device=0 {{.*}} at tools.c:6
// DUMP: data_op_begin transfer_to_device{{.*}} bytes=4096
// DUMP: target_begin target_nowait target=2 {{.*}} at tools.c:8
// DUMP: submit_begin target=2
// RUN: %{tomte} profile --json -o all %run && python3 read_profile.py all | FileCheck %s --check-prefix=PROFILE
// PROFILE-DAG: copy to device tools.c:6 1 4096
// PROFILE-DAG: target tools.c:8 2
// PROFILE-DAG: copy to host tools.c:11 1 4096
// RUN: %{tomte} trace %run && python3 read_trace.py trace.json.gz | FileCheck %s --check-prefix=TRACE
// TRACE: 1 arrow: target task tools.c:8 -> target task tools.c:8
// TRACE: 2 span: kernel tools.c:8
// RUN: %{tomte} check %run
// RUN: not %{tomte} check %run leaves mapping 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT: error: 1 mapping is left at exit
// LEFT-NEXT: (4096 bytes on device 0) was mapped at tools.c:16
// RUN: not %{tomte} check %run strays 2>&1 | FileCheck %s --check-prefix=STRAY
// STRAY: check: error: {{.*}}kernel
// STRAY: tools.c:13
