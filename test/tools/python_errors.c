// Python gets an impossible team request as an exception, and goes on to a valid one.
// UNSUPPORTED: sanitizer, emulated
// RUN: %compile -shared -fPIC -o libkernels.so
// RUN: %build/bin/tomte run python3 %root/examples/python/catch_error.py ./libkernels.so | \
// RUN:   FileCheck %s
// CHECK: 10000000 threads: OpenMPError: {{.*}}a team of 10000000 threads is past the limit of
// CHECK-NEXT: 4 threads: a team of 4 ran

// The latest error can also be fetched afterwards.
// RUN: python3 -c 'import ctypes as c; lib = c.CDLL("./libkernels.so"); \
// RUN:   last = lib.tomte_last_error; last.restype = c.c_char_p; assert last() is None; \
// RUN:   ignore = c.CFUNCTYPE(None)(lambda: None); lib.tomte_set_error_handler(ignore, None); \
// RUN:   assert lib.count_team(10**7) < 2 and b"past the limit" in last()'

// With no handler the message is written out, and the process ends.
// RUN: not python3 -c 'import ctypes; ctypes.CDLL("./libkernels.so").count_team(10**7)' 2>&1 | \
// RUN:   grep 'tomte: error: .*past the limit'

#include "../../examples/python/kernels.c" // NOLINT(bugprone-suspicious-include)
