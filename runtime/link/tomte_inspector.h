// How the stall report reads a process: its own, or one that a debugger has stopped. Private.
//
// The debugger loads the same libraries into itself and calls them with a way to read memory. So
// there is one report, and it needs no debug information. Code that takes an inspector reads the
// process only through INSPECT and INSPECT_VARIABLE, and follows no pointer itself.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

// gdb/tomte-gdb.py has this layout too.
struct inspector {
  // Reads 1, 4 or 8 bytes. Gives 0 where there is no memory.
  uint64_t (*read)(const void *address, size_t size);
  // Writes a source line, or else a file and an offset.
  void (*name_code)(const void *address, char *text, size_t room);
  ptrdiff_t shift; // from a variable of the called library to the same one in the process
  FILE *out;
};

#define INSPECT_AT(inspector, address, field)                                                      \
  ((__typeof__((void)0, (field)))(inspector)->read(address, sizeof(__typeof__(field))))
#define INSPECT(inspector, field) INSPECT_AT(inspector, &(field), field)
#define INSPECT_VARIABLE(inspector, variable)                                                      \
  INSPECT_AT(inspector, (const void *)((uintptr_t)&(variable) + (inspector)->shift), variable)

// Copies as much of a string as fits.
static inline void inspect_text(const struct inspector *inspector, const char *from, char *to,
                                size_t room) {
  size_t length = 0;
  while (from && length + 1 < room && (to[length] = INSPECT(inspector, from[length])))
    length++;
  to[length] = '\0';
}

#pragma GCC visibility push(default)

// libomp's part of the report, and libomptarget's.
void tomte_link_inspect_threads(const struct inspector *inspector);
void tomte_link_inspect_streams(const struct inspector *inspector);

// Writes a place in the program. Either description may be NULL.
void tomte_link_print_site(const struct inspector *inspector, const char *location,
                           const void *return_address);

#pragma GCC visibility pop
