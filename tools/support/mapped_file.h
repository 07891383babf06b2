// A whole file in memory, for reading.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

struct mapped_file {
  const char *bytes;
  struct stat status; // with its size
};

// False if the file is empty or cannot be read. A named pipe does not make it wait.
bool mapped_file_open(struct mapped_file *file, const char *path);
void mapped_file_close(struct mapped_file *file);
