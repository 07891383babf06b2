// Reads what the recorder has left in a folder; support/recording_format.h has the layout.
#pragma once

#include "support/recording_format.h"
#include "support/source.h"
#include "support/table.h"

struct process {
  int id, rank;
  const char *name;
  int64_t begin, end;
  const struct process_times *times;
  LIST(const struct record *) records; // those of one thread are in order
  LIST(const struct record *) modules;
  struct table names, callers, kernels, places;
};

// In the order of ranks, and then of beginnings.
struct recording {
  struct process *items;
  size_t count, capacity;
};

// A new folder for temporary files.
char *recording_create_folder(void);
// The command started the program at `begin`, and saw it end at `end`.
struct recording recording_read(const char *folder, int64_t begin, int64_t end);
void recording_free(struct recording *recording);
void recording_remove_folder(const char *folder);

struct place {
  const char *label;    // "solver.c:42", or else "solve:42", "solve+0x1c" or "solver+0x11ac"
  const char *function; // short and demangled, or NULL
  const char *path;     // NULL without line tables
  int line;             // or 0
};

// Of the record's code, or of one of the callers of a region. It lasts as long as the recording.
const struct place *recording_place(struct process *process, uint64_t code, int64_t time);
// NULL if the record has no variable, or the program was built without -g.
const char *recording_variable(const struct process *process, const struct record *record);
// NULL unless the code launches a kernel on a GPU.
const struct kernel_shape *recording_kernel(const struct process *process, uint64_t code);
// NULL if the callers of a fork are not known.
const struct callers *recording_callers(const struct process *process, const struct record *fork);
