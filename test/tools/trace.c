// A trace has every task and dependence, outlives its program, and is written for each rank.
// UNSUPPORTED: sanitizer, emulated
// DEFINE: %{trace} = env TMPDIR=scratch %build/bin/tomte trace
// DEFINE: %{read} = python3 %S/Inputs/read_trace.py
// RUN: %compile -O0
// RUN: mkdir scratch
// RUN: %{trace} %run graph && %{read} trace.json.gz | FileCheck %s \
// RUN:   --implicit-check-not=arrow --implicit-check-not=parallel
// RUN: not --crash %{trace} -o crash.json %run crash
// RUN: %{read} crash.json | FileCheck %s --check-prefix=CUT
// RUN: not --crash %{trace} -o stopped.json %run stop-the-command
// RUN: %{read} stopped.json | FileCheck %s --check-prefix=CUT
// What a tool had for the parent's other threads is lost with them, which valgrind would report.
// RUN: %if !valgrind %{ %{trace} -o fork.json %run fork && \
// RUN:   %{read} fork.json | FileCheck %s --check-prefix=FORK %}

// RUN: %if clang %{ %{trace} -o untied.json %run untied && \
// RUN:   %{read} untied.json | FileCheck %s --check-prefix=UNTIED --implicit-check-not=arrow %}

// The launcher may be outside the command or inside it.
// RUN: OMPI_COMM_WORLD_RANK=3 %{trace} -o out.json.gz %run graph
// RUN: %{read} out.rank3.json.gz | grep 'process: test, rank 3'
// RUN: %{trace} -o in.json sh -c 'PMI_RANK=0 "$@" & PMI_RANK=1 "$@"; wait' sh %run graph
// RUN: for rank in 0 1; do %{read} in.rank$rank.json | grep -x "1 process: test, rank $rank" || exit; done
// RUN: test ! -e in.json && test ! -e out.json.gz

// Names stay text.
// RUN: name=$'a"b\\\xff\xc3\xa9\xf4\x90\x80\x80\xed\xa0\x80' && cp %t "$name" && %{trace} "./$name" graph
// RUN: %{read} trace.json.gz | grep -F 'process: a"b\?é???????'

// However the writing ends, the recording is removed.
// RUN: { %{trace} -o /dev/stdout %run graph 2>log || echo "status $?" >>log; } | head -c1
// RUN: grep 'Broken pipe' log && grep 'status 125' log
// RUN: (ulimit -f 600 && %{trace} %run graph) 2>log && grep 'recording stops here' log
// RUN: (ulimit -Sf 100 && not %{trace} -o large.json bash -c 'ulimit -Sf unlimited && exec "$@"' \
// RUN:   bash %run graph) 2>log && grep 'cannot write large.json: File too large' log
// RUN: mkfifo slow && exec 3<>slow
// RUN: %{trace} -o slow %run graph 2>log & head -c1 <&3 && kill -TERM $! && ! wait $!
// RUN: grep 'the report is incomplete: Terminated' log
// RUN: test -z "$(ls -A scratch)"

#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int x, y;

static void run_graph(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#line 100
#pragma omp task depend(out : x, y)
    {
      x = y = 1;
      // The arrows start at the task, and not at this last span inside it.
#pragma omp taskwait
    }
    // Its successors have an arrow even though it has ended before they are made.
#pragma omp taskwait
    for (int i = 0; i < 3; i++) {
#line 200
#pragma omp task depend(in : x, y)
      usleep(x + y);
    }
#line 300
#pragma omp task depend(inout : x)
    x++;
    // More than one chunk of the recording holds.
    for (int i = 0; i < 10000; i++) {
#line 400
#pragma omp task
      (void)getpid();
    }
  }
  omp_control_tool(omp_control_tool_pause, 0, NULL);
#pragma omp parallel num_threads(3)
  usleep(1);
  omp_control_tool(omp_control_tool_start, 0, NULL);
}
// CHECK: 3 arrow: task trace.c:10{{[01]}} -> task trace.c:20{{[01]}}
// CHECK-NEXT: 3 arrow: task trace.c:20{{[01]}} -> task trace.c:30{{[01]}}
// CHECK: 1 process: test
// CHECK: 2 span: parallel trace.c:{{[0-9]+}} {}
// CHECK: 10000 span: task trace.c:40{{[01]}} {}
// CHECK: 1 track: initial thread
// CHECK-NEXT: 1 track: worker 1

static void end_in_task(int by_itself) {
#pragma omp parallel num_threads(1)
#pragma omp task
  {
    kill(by_itself ? getpid() : getppid(), by_itself ? SIGKILL : SIGTERM);
    pause();
  }
}
// CUT: 1 span: parallel trace.c:{{[0-9]+}} {"unfinished": true}
// CUT: 1 span: task trace.c:{{[0-9]+}} {"unfinished": true}

static void run_in_two_processes(void) {
  run_graph();
  pid_t child = fork();
  run_graph();
  if (child)
    waitpid(child, NULL, 0);
}
// FORK: 2 process: test
// FORK: 30000 span: task trace.c:40

// The task is suspended at its yields, and has a span for each part.
static void run_untied(void) {
#line 500
#pragma omp parallel num_threads(2)
#pragma omp single nowait
  {
#line 600
#pragma omp task untied depend(out : x)
    for (int i = 0; i < 3; i++) {
#pragma omp taskyield
    }
#line 700
#pragma omp task depend(in : x)
    y = x;
  }
}
// UNTIED: 1 arrow: task trace.c:60{{[01]}} -> task trace.c:70{{[01]}}
// UNTIED: 2 span: join trace.c:50{{[01]}} {}
// UNTIED: 2 span: parallel trace.c:50{{[01]}} {}
// UNTIED: 4 span: task trace.c:60{{[01]}} {}

int main(int count, char **arguments) {
  const char *mode = arguments[count - 1];
  if (strcmp(mode, "graph") == 0)
    run_graph();
  else if (strcmp(mode, "untied") == 0)
    run_untied();
  else if (strcmp(mode, "fork") == 0)
    run_in_two_processes();
  else
    end_in_task(strcmp(mode, "crash") == 0);
  return 0;
}
