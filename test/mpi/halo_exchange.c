// The example is exact with one thread and with several, and on the device that each rank is given.
// RUN: %compile
// RUN: env OMP_NUM_THREADS=1 TOMTE_HOST_DEVICES=2 \
// RUN:   mpirun.openmpi -n 2 %run : -n 1 env OMP_DEFAULT_DEVICE=1 OMP_NUM_THREADS=3 %run | FileCheck %s
// CHECK-DAG: rank 0 of 3: 50 steps on device 0, 0 wrong cells
// CHECK-DAG: rank 1 of 3: 50 steps on device 0, 0 wrong cells
// CHECK-DAG: rank 2 of 3: 50 steps on device 1, 0 wrong cells

// Each rank writes a trace of its own.
// RUN: mpirun.openmpi -n 2 %build/bin/tomte trace -o halo.json %run
// RUN: grep -q halo_exchange.c halo.rank0.json && grep -q halo_exchange.c halo.rank1.json
// RUN: not test -e halo.json

#include "../../examples/mpi/halo_exchange.c" // NOLINT(bugprone-suspicious-include)
