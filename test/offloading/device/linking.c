// The configuration file is all that a program needs, for either vendor and for both at once.
// Below -O2 or without LTO a region may be called indirectly, and its frame must still count.
// REQUIRES: nvptx
// RUN: compiler=clang-%release
// RUN: build() { $compiler --config=%lib/$compiler.cfg %s "$@"; }
// RUN: build -O2 --offload-arch=gfx90a -o amd
// RUN: build -O2 --offload-arch=sm_90 -o nvidia
// RUN: build -O2 --offload-arch=gfx90a --offload-arch=sm_90 -o both
// RUN: llvm-objcopy -O binary -j .llvm.offloading both images
// RUN: grep -qa gfx90a images && grep -qa sm_90 images

// RUN: build -O0 -g --offload-arch=sm_90 -o debug -Wl,--save-temps
// RUN: %S/Inputs/kernel_report.sh debug | FileCheck %s
// RUN: %if !clang-18 && !clang-19 %{ build -O1 --offload-arch=sm_90 -o light -Wl,--save-temps %}
// RUN: %if !clang-18 && !clang-19 %{ %S/Inputs/kernel_report.sh light | FileCheck %s %}
// CHECK: main {{.*}} stack={{[23][0-9][0-9][0-9][0-9]}} shared
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
#pragma omp target parallel
  {
    volatile char frame[20000];
    frame[argc] = 1;
    printf("%d %p\n", frame[1], malloc(argc));
  }
}
