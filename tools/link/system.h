// Command lines, files and other programs. Every failure ends the link with a message.
#pragma once

#include "support/basics.h"

#include <stdbool.h>

struct words {
  char **items;
  size_t count, capacity;
};

// The word after the first `option`, or NULL.
char *words_value(const struct words *words, const char *option);
bool words_contain(const struct words *words, const char *wanted);

struct contents {
  char *bytes; // followed by a zero
  size_t size;
};

struct contents file_read(const char *path);
// The mode is fopen's.
void file_write(const char *path, const char *mode, const void *bytes, size_t size);
// Splits words that each end with a zero.
struct words words_in(struct contents contents);

char *own_program(void);
char *parent_program(void);
struct words parent_command(void);

// Both run `program` with all but the first word of the command. If it fails, so does this process.
void run_tool(char *program, const struct words *command);
_Noreturn void become_tool(char *program, const struct words *command);
// This one returns the tool's messages instead of showing them, or NULL if it fails.
char *try_tool(char *program, const struct words *command);
