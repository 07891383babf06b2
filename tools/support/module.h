// The programs and libraries that are loaded in this process.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct module {
  const char *path;
  uintptr_t bias; // what the loader added to the file's addresses
  uintptr_t begin, end;
};

// The path lasts as long as the module is loaded.
bool module_find(uintptr_t address, struct module *module);

static inline bool module_contains(const struct module *module, uintptr_t address) {
  return module->begin <= address && address < module->end;
}

// Whether it is an OpenMP runtime or one of Tomte's tools, rather than a part of the program.
bool module_is_runtime(const struct module *module);
// Whether it is code for the host device, which is loaded from memory.
bool module_is_device_image(const struct module *module);
