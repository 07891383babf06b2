// The small text files of /proc and /sys.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Reads as much as fits, as a string. False if the file is missing, empty or out of reach, which
// is usual in containers and sandboxes.
__attribute__((format(printf, 3, 4))) bool kernel_file_read(char *text, size_t size,
                                                            const char *path_format, ...);
bool kernel_file_read_path(char *text, size_t size, const char *path);
