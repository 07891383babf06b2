#include "hidden_names.h"

#include "elf_image.h"
#include "support/mapped_file.h"
#include "support/module.h"

#include <string.h>

// Code is not relocated, so a function's bytes show whether this is the file that was loaded.
static void *address_of(const struct elf_image *file, const struct module *module,
                        const char *name) {
  struct elf_symbol symbol;
  if (!elf_find_symbol(file, name, &symbol))
    return NULL;
  uintptr_t first = module->bias + symbol.address;
  if (!module_contains(module, first) || !module_contains(module, first + symbol.size - 1))
    return NULL;
  void *address = (void *)first; // NOLINT(performance-no-int-to-ptr)
  return !symbol.contents || memcmp(symbol.contents, address, symbol.size) == 0 ? address : NULL;
}

void hidden_names_find(const void *inside, const char *const *names, void **addresses,
                       size_t count) {
  struct module module;
  struct mapped_file mapped;
  if (!module_find((uintptr_t)inside, &module) || !mapped_file_open(&mapped, module.path))
    return;
  struct elf_image file;
  if (elf_open(&file, mapped.bytes, mapped.status.st_size))
    for (size_t index = 0; index < count; index++)
      addresses[index] = address_of(&file, &module, names[index]);
  mapped_file_close(&mapped);
}
