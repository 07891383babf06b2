// Python gets an impossible team request as an exception, and goes on to a valid one.
// UNSUPPORTED: sanitizer
// RUN: %compile -shared -fPIC -o libkernels.so
// RUN: %build/bin/tomte run python3 %root/examples/python/catch_error.py ./libkernels.so | \
// RUN:   FileCheck %s
// CHECK: 10000000 threads: OpenMPError: {{.*}}a team of 10000000 threads is past the limit of
// CHECK-NEXT: 4 threads: a team of 4 ran

// With no handler the message is written out, and the process ends.
// RUN: not python3 -c 'import ctypes; ctypes.CDLL("./libkernels.so").count_team(10**7)' 2>&1 | \
// RUN:   grep 'tomte: error: .*past the limit'

#include "../../examples/python/kernels.c" // NOLINT(bugprone-suspicious-include)
