#include "abi/gcc/process_exit.h"

#include "program/lifecycle.h"

#include <stdlib.h>

static atomic_bool has_begun, has_ended_devices;

static void begin_exit(void) {
  lifecycle_end_late_libraries();
  atomic_store_explicit(&has_begun, true, memory_order_relaxed);
}

void gcc_exit_prepare(void) { (void)atexit(begin_exit); }

bool gcc_exit_has_begun(void) { return atomic_load_explicit(&has_begun, memory_order_relaxed); }

__attribute__((destructor)) static void end_devices(void) {
  atomic_store_explicit(&has_ended_devices, true, memory_order_relaxed);
}

bool gcc_exit_has_ended_devices(void) {
  return atomic_load_explicit(&has_ended_devices, memory_order_relaxed);
}
