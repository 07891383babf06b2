#include "tool/own_report.h"

#include "tool/inquiry.h"
#include "tool/records.h"
#include "tool/stall.h"
#include "tool/tasks.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

// Pairs with SHOW.
static uint64_t read_own(const void *address, size_t size) {
  return size == 1   ? PEEK(*(const _Atomic uint8_t *)address)
         : size == 4 ? PEEK(*(const _Atomic uint32_t *)address)
                     : PEEK(*(const _Atomic uint64_t *)address);
}

struct code_query {
  uintptr_t address;
  char *text;
  size_t room;
};

static int name_if_inside(struct dl_phdr_info *file, UNUSED size_t size, void *argument) {
  const struct code_query *query = argument;
  uintptr_t offset = query->address - file->dlpi_addr;
  for (int i = 0; i < file->dlpi_phnum; i++) {
    const ElfW(Phdr) *part = &file->dlpi_phdr[i];
    if (part->p_type == PT_LOAD && offset - part->p_vaddr < part->p_memsz) {
      (void)snprintf(query->text, query->room, "%s+%#" PRIxPTR,
                     *file->dlpi_name ? file->dlpi_name : program_invocation_name, offset);
      return true;
    }
  }
  return false;
}

// As addr2line takes it. Not dladdr, which waits for a dlopen that may be the very thing that
// hangs.
static void name_own_code(const void *address, char *text, size_t room) {
  dl_iterate_phdr(name_if_inside, &(struct code_query){(uintptr_t)address, text, room});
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
