// Stands in for the writers of JSON in a build without YAJL.
#include "report/profile.h"
#include "report/trace.h"

const bool json_is_built = false;

void trace_write(UNUSED FILE *out, UNUSED struct process *processes, UNUSED size_t count) {
  abort();
}

void profile_write_json(UNUSED FILE *out, UNUSED struct process *processes, UNUSED size_t count) {
  abort();
}
