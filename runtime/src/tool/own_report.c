#include "tool/own_report.h"

#include "os/loaded_objects.h"
#include "tool/inquiry.h"
#include "tool/records.h"
#include "tool/stall.h"
#include "tool/tasks.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

// Pairs with SHOW.
static uint64_t read_own(const void *address, size_t size) {
  return size == 1   ? PEEK(*(const _Atomic uint8_t *)address)
         : size == 4 ? PEEK(*(const _Atomic uint32_t *)address)
                     : PEEK(*(const _Atomic uint64_t *)address);
}

// As addr2line takes it.
static void name_own_code(const void *address, char *text, size_t room) {
  loaded_object file;
  if (loaded_objects_find(address, &file))
    (void)snprintf(text, room, "%s+%#" PRIxPTR,
                   loaded_object_is_program(&file) ? program_invocation_name : file.dlpi_name,
                   (uintptr_t)address - file.dlpi_addr);
}

// Not through stderr, whose lock a stalled thread may hold.
void own_report_write(const char *cause) {
  char *text = NULL;
  size_t length = 0;
  struct inspector inspector = {read_own, name_own_code, .out = open_memstream(&text, &length)};
  if (!inspector.out)
    return;
  fprintf(inspector.out, "tomte: stall report for process %d: %s\n", getpid(), cause);
  stall_print_threads(&inspector);
  mutex_lock(&tool_unfulfilled.lock);
  stall_print_events(&inspector);
  mutex_unlock(&tool_unfulfilled.lock);
  const struct device_tool_hooks *devices = PEEK(tool_device_hooks);
  if (devices)
    devices->report_streams(&inspector);
  if (fclose(inspector.out) == 0)
    (void)dprintf(STDERR_FILENO, "%s", text);
  free(text);
}
