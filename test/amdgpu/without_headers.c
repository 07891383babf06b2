// Without ROCm's headers the build leaves out just this plugin and its tests, and says so.
// UNSUPPORTED: sanitizer
// RUN: cmake -S %root -B tree -G Ninja -DTOMTE_HSA_INCLUDE_DIR=OFF | FileCheck %s
// CHECK: AMDGPU plugin tests: left out
// CHECK: AMD plugin: {{.*}}hsa/hsa_ext_amd.h
// RUN: ninja -C tree -t commands omptarget > commands
// RUN: FileCheck %s --check-prefix=KEPT --implicit-check-not=plugins/amdgpu/ --implicit-check-not=HAS_AMDGPU < commands
// KEPT: plugins/host/
