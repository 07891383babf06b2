// A thread's part of its process's recording; support/recording_format.h has the layout.
#pragma once

#include "support/recording_format.h"
#include "support/table.h"

#include <stdbool.h>

// Zero at first.
struct log {
  struct record *next, *end;
  struct table known_code, known_names;
};

// Starts this process's file, again in the child of a fork. False if there is nowhere to put it.
bool log_open(void);

// The record stays in place, and may be changed. NULL once the disk is full.
struct record *log_append(struct log *log, const struct record *record);
// The same for a record with an appendix of `bytes` zeros, which it returns.
void *log_append_with(struct log *log, struct record record, size_t bytes);
// Removes the record if it is the latest.
void log_take_back(struct log *log, struct record *record);

// Makes sure that a reader can find the code's module. False if it is no part of the program.
bool log_know_code(struct log *log, const void *code);
// The same for a variable's description or a kernel's symbol. Returns what records call it.
uint64_t log_know_name(struct log *log, const char *name);
