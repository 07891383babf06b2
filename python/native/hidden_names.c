#include "hidden_names.h"

#include "elf_image.h"
#include "support/module.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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
  int descriptor =
      module_find((uintptr_t)inside, &module) ? open(module.path, O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0)
    return;
  struct stat status;
  void *bytes = fstat(descriptor, &status) == 0
                    ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                    : MAP_FAILED;
  close(descriptor);
  if (bytes == MAP_FAILED)
    return;
  struct elf_image file;
  if (elf_open(&file, bytes, status.st_size))
    for (size_t index = 0; index < count; index++)
      addresses[index] = address_of(&file, &module, names[index]);
  munmap(bytes, status.st_size);
}
