// Reads what the recorder has left in a folder; support/recording_format.h has the layout.
#pragma once

#include "support/recording_format.h"
#include "support/source.h"
#include "support/table.h"

struct process {
  int id, rank;
  const char *name;
  int64_t begin, end;
  LIST(const struct record *) records; // those of one thread are in order
  LIST(const struct record *) modules;
  struct table names, sources;
};

// In the order of ranks, and then of beginnings.
struct recording {
  struct process *items;
  size_t count, capacity;
};

// A new folder for temporary files.
char *recording_create_folder(void);
// `end` is when the processes ended.
struct recording recording_read(const char *folder, int64_t end);
void recording_free(struct recording *recording);
void recording_remove_folder(const char *folder);

const struct source *recording_source(struct process *process, const struct record *record);
// NULL if the record has no variable, or the program was built without -g.
const char *recording_variable(const struct process *process, const struct record *record);
