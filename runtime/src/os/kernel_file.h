// The text files of /proc and /sys. Each function returns false if the file is missing, empty or
// out of reach, which is usual in containers and sandboxes. None changes errno or is a
// cancellation point, so constructs may call them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Reads as much as fits, as a string.
__attribute__((format(printf, 3, 4))) bool kernel_file_read(char *text, size_t size,
                                                            const char *path_format, ...);
bool kernel_file_read_path(char *text, size_t size, const char *path);

// Gives `take` each character of a file of any length, with little stack and no heap.
typedef void character_taker(char character, void *state);
__attribute__((format(printf, 3, 4))) bool kernel_file_scan(character_taker *take, void *state,
                                                            const char *path_format, ...);
