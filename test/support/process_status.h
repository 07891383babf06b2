// What Linux knows about this process.
#ifndef TOMTE_TEST_PROCESS_STATUS_H
#define TOMTE_TEST_PROCESS_STATUS_H

#include "check.h"

#include <string.h>

static inline long process_status(const char *label) {
  char line[256];
  long value = -1;
  FILE *status = fopen("/proc/self/status", "r");
  CHECK(status);
  while (fgets(line, sizeof line, status))
    if (!strncmp(line, label, strlen(label)))
      value = strtol(line + strlen(label), NULL, 10);
  fclose(status);
  CHECK(value >= 0);
  return value;
}

static inline long thread_count(void) { return process_status("Threads:"); }
static inline long resident_memory(void) { return process_status("VmRSS:") * 1024; }
static inline long peak_memory(void) { return process_status("VmHWM:") * 1024; }
static inline long address_space(void) { return process_status("VmSize:") * 1024; }

#endif
