// Running out of host memory or threads at any point gives the right result or one clear error.
// A GPU driver does not survive the forks, and sanitizers have allocators of their own.
// The mock of libhsa has tests of its own for this, and takes 20 s here.
// UNSUPPORTED: gpu, mock, sanitizer, !clang-22
// RUN: %compile
// RUN: %run
#include "fault_injection.h"
#include "random_program.h"

static void program(void) { check_program(7); }

int main(void) { inject_faults(program); }
