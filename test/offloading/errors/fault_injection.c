// Running out of host memory or threads at any point gives the right result or one clear error.
// A GPU driver does not survive the forks, and sanitizers have allocators of their own.
// UNSUPPORTED: gpu, sanitizer, clang-19
// RUN: %compile
// RUN: %run
#include "fault_injection.h"
#include "random_program.h"

static void program(void) { check_program(7); }

int main(void) { inject_faults(program); }
