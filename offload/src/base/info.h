// What LIBOMPTARGET_INFO prints, and the compiler's names in a form fit for messages.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// LLVM's bits.
enum info_kind {
  INFO_ARGUMENTS = 0x01,
  INFO_MAPPING_FOUND = 0x02,
  INFO_TABLE = 0x04,
  INFO_MAPPING_CHANGED = 0x08,
  INFO_LAUNCH = 0x10,
  INFO_TRANSFER = 0x20,
};

extern _Atomic uint32_t info_mask;

static inline bool info_wanted(uint32_t kinds) {
  return __builtin_expect(atomic_load_explicit(&info_mask, memory_order_relaxed) & kinds, 0);
}

__attribute__((cold, format(printf, 2, 3))) void info_print(int device, const char *format, ...);
#define INFO(kind, device, ...) (info_wanted(kind) ? info_print(device, __VA_ARGS__) : (void)0)

struct label {
  char text[200];
};

// ";a[0:n];file;line;column;;" gives "a[0:n]".
struct label label_variable(const char *name);
// ";file;function;line;column;;" gives "file:line".
struct label label_location(const char *location);
