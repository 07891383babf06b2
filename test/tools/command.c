// The command's arguments, `info`, and how `run` starts a program.
// UNSUPPORTED: sanitizer, emulated, clang
// DEFINE: %{tomte} = %build/bin/tomte
// DEFINE: %{status} = bash -c '"$@"; echo "status $?"' bash

// RUN: %{tomte} --help | FileCheck %s --check-prefix=HELP
// HELP: usage: tomte VERB
// HELP-COUNT-6: {{^  (info|run|dump|trace|profile|check) }}
// RUN: %{tomte} trace --help | grep -- '-o, --output FILE'
// RUN: %{tomte} --version | grep -E '^tomte [0-9.]+$'
// RUN: set +x; for line in '' sing run 'run -o x true' 'trace -o' 'dump -z true' 'info x'; do \
// RUN:   %{status} %{tomte} $line; done 2>&1 | FileCheck %s --check-prefix=USAGE
// USAGE: usage: tomte VERB
// USAGE: status 2
// USAGE-NEXT: tomte: unknown verb sing
// USAGE: tomte: run: name the program to run
// USAGE: tomte: run: unknown option -o
// USAGE: tomte: trace: a file name must follow -o
// USAGE: tomte: dump: unknown option -z
// USAGE: tomte: info: unexpected argument x
// USAGE-NEXT: status 2

// RUN: env OMP_SCHEDULE=guided,3 KMP_STACKSIZE=9M %{tomte} info | FileCheck %s --check-prefix=INFO
// INFO: Tomte {{[0-9.]+}}, in {{.*}}/lib/tomte
// INFO: cgroup quota:
// INFO-NEXT: usable: {{[1-9]}}
// INFO-DAG: OMP_SCHEDULE='GUIDED,3' OMP_SCHEDULE (environment)
// INFO-DAG: OMP_STACKSIZE='{{.*}}' KMP_STACKSIZE (environment)
// INFO-DAG: OMP_DYNAMIC='FALSE' default
// INFO: host: host processor
// INFO: most threads in a team: {{[1-9]}}
// RUN: env TOMTE_HOST_DEVICES=0 CUDA_VISIBLE_DEVICES= %{tomte} info | \
// RUN:   FileCheck %s --check-prefix=ABSENT
// ABSENT-DAG: cuda: no device: {{.+}}
// ABSENT-DAG: host: no device: TOMTE_HOST_DEVICES is 0

// A stock binary binds to Tomte, even if its RPATH names libgomp's folder, and from a moved tree.
// RUN: gcc -fopenmp -D_GNU_SOURCE %s -o stock \
// RUN:   -Wl,--disable-new-dtags,-rpath,$(dirname $(realpath $(gcc -print-file-name=libgomp.so)))
// RUN: ./stock | not grep tomte
// RUN: %{tomte} run ./stock 2>&1 | FileCheck %s --check-prefix=BOUND -DROOT=%build
// RUN: mkdir -p moved/bin moved/lib/tomte && cp %{tomte} moved/bin && ln -s moved/bin/tomte link
// RUN: cp -a %lib/*.so* moved/lib/tomte
// RUN: ./link run ./stock 2>&1 | FileCheck %s --check-prefix=BOUND -DROOT=/moved
// BOUND-NOT: tomte:
// BOUND: 2 threads on {{.*}}[[ROOT]]/lib/tomte/lib

// Arguments, statuses and signals are passed on.
// RUN: for verb in run dump trace profile check; do \
// RUN:   %{status} %{tomte} $verb ./stock 7 --help | grep 'status 7' && \
// RUN:   %{status} %{tomte} $verb sh -c 'kill -TERM $$' | grep 'status 143' && \
// RUN:   %{status} %{tomte} $verb ./absent | grep 'status 127' && \
// RUN:   %{status} %{tomte} $verb %s | grep 'status 126' || exit 1; done
// RUN: %{status} %{tomte} run stock 2>&1 | grep -F 'did you mean ./stock?'
// RUN: %{status} %{tomte} trace -o absent/t.json ./stock 2>&1 | FileCheck %s --check-prefix=OUTPUT
// OUTPUT: tomte: cannot write absent/t.json: No such file or directory
// OUTPUT-NEXT: status 125

// RUN: gcc -fopenmp -D_GNU_SOURCE %s -o static -static 2>/dev/null
// RUN: gcc -D_GNU_SOURCE -fopenmp %s -c -o object.o
// RUN: gcc -o embedded object.o -l:libgomp.a
// RUN: for program in ./static ./embedded true; do %{tomte} run $program; done 2>&1 | \
// RUN:   FileCheck %s --check-prefix=UNBOUND
// UNBOUND: warning: ./static will not run on Tomte: it is linked statically
// UNBOUND: warning: ./embedded will not run on Tomte: another OpenMP runtime is linked into it
// UNBOUND-NOT: tomte:

// RUN: source %root/tools/command/completion.bash; offer() { COMP_WORDS=(tomte "$@"); \
// RUN:   COMP_CWORD=$#; _tomte; echo "[${COMPREPLY[*]}]"; }; \
// RUN:   { offer pr; offer trace --o; offer trace -o tru; offer trace -o x tru; offer run ls tru; } | \
// RUN:   FileCheck %s --check-prefix=COMPLETE
// COMPLETE: [profile]
// COMPLETE-NEXT: [--output]
// COMPLETE-NEXT: []
// COMPLETE-NEXT: true
// COMPLETE-NEXT: []

#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  Dl_info library = {.dli_fname = "nothing"};
  dladdr(dlsym(RTLD_DEFAULT, "GOMP_parallel"), &library);
#pragma omp parallel num_threads(2)
#pragma omp single
  printf("%d threads on %s\n", omp_get_num_threads(), library.dli_fname);
  return count > 1 ? (int)strtol(arguments[1], NULL, 10) : 0;
}
