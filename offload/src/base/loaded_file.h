// The files that the dynamic loader has loaded: the program and its shared libraries.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct loaded_file {
  uintptr_t begin, end; // of all its segments
  bool is_program;
};

// The one that holds the address, or all zero if there is none.
struct loaded_file loaded_file_of(const void *address);

// Use this in place of dl_iterate_phdr. A child that was forked during that call would inherit the
// loader's lock and hang, so this one makes fork wait. One thread visits at a time.
int loaded_files_visit(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument);
// A visitor may hold any other lock of this library, so the first is called after taking those.
void loaded_files_before_fork(void);
void loaded_files_after_fork(bool is_child);
