// Each call to the driver fails in turn, with and without stream memory operations. Every run must
// give the right result or one error that names the driver's answer. With a handler, no run may
// hang, crash or break a rule of the mock's.
// RUN: %compile
// RUN: set +x; for gpu in sm_90 sm_90:no-memory-operations; do for n in $(seq 900); do \
// RUN:   export CUDA_MOCK_GPUS=$gpu CUDA_MOCK_FAIL=$n; \
// RUN:   status=0; %run > out 2>&1 || status=$?; \
// RUN:   grep -q 'mock fails' out || break; \
// RUN:   test $status = 0 || { test $status = 1 && test $(grep -c 'tomte: error' out) = 1 && \
// RUN:     grep -Eq 'tomte: error.*(CUDA_ERROR|out of .*memory)' out; } || { echo $n; cat out; exit 1; }; \
// RUN:   status=0; %run handle > out 2>&1 || status=$?; \
// RUN:   test $status -le 1 || { echo $n; cat out; exit 1; }; \
// RUN: done; test $n -gt 100 && test $n -lt 900 && test $status = 0 || exit; done
#include "../offloading/errors/every_driver_call.c" // NOLINT(bugprone-suspicious-include)
