// The demo runs on the device, checks its product and refuses sizes it cannot use.
// RUN: %compile
// RUN: %run 16 64 | FileCheck %s
// RUN: not %run 48 64 2>&1 | FileCheck %s --check-prefix=USAGE
// RUN: not %run 16x 2>&1 | FileCheck %s --check-prefix=USAGE

// CHECK: product: 64 x 64 in blocks of 16, 64 target regions
// CHECK-NEXT: device: {{the host's CPUs|an NVIDIA GPU|an AMD GPU}}
// CHECK-NEXT: check: exact, 0 wrong cells
// CHECK-NEXT: time: {{[0-9.]+}} ms
// USAGE: is a multiple of BLOCK

#include "../../../examples/blocked_product.c" // NOLINT(bugprone-suspicious-include)
