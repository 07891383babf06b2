#include "report/trace.h"

const bool trace_is_built = false;

void trace_write(UNUSED FILE *out, UNUSED struct process *processes, UNUSED size_t count) {
  abort();
}
