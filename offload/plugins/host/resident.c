#include "host/resident.h"

#include <string.h>

// An ELF file starts with another byte.
static const char marker = '@';

static void append(struct resident_image *image, const void *bytes, size_t size) {
  for (size_t index = 0; index < size; index++)
    *APPEND(image) = ((const char *)bytes)[index];
}

void resident_image_add(struct resident_image *image, const char *name, const void *address) {
  append(image, &marker, sizeof marker);
  append(image, (const void *)&address, sizeof address);
  append(image, name, strlen(name) + 1);
}

bool resident_image_is(const void *bytes, size_t size) {
  return size && *(const char *)bytes == marker;
}

void resident_image_visit(const void *bytes, size_t size,
                          bool (*visit)(const struct elf_symbol *, void *), void *argument) {
  for (const char *next = bytes; next < (const char *)bytes + size;) {
    struct elf_symbol symbol = {.name = next + sizeof marker + sizeof(void *), .is_global = true};
    memcpy(&symbol.address, next + sizeof marker, sizeof symbol.address);
    if (!visit(&symbol, argument))
      return;
    next = strchr(symbol.name, '\0') + 1;
  }
}
