// NVIDIA's driver supplies the printing, and clang 22 calls it directly for printf.
#include "libc/print.h"

int driver_vprintf(const char *format, const void *arguments) __asm__("vprintf")
    __attribute__((visibility("default")));

int tomte_print(const char *format, const void *arguments) {
  return driver_vprintf(format, arguments);
}
