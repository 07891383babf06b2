// An image for the host device whose code is the program's own, as with gcc. It only names
// functions and variables: each entry is a marker, an address, and a name with its final zero.
#pragma once

#include "base/basics.h"
#include "elf_image.h"

struct resident_image {
  LIST_FIELDS(char);
};

void resident_image_add(struct resident_image *image, const char *name, const void *address);
bool resident_image_is(const void *bytes, size_t size);
// As elf_visit_symbols.
void resident_image_visit(const void *bytes, size_t size,
                          bool (*visit)(const struct elf_symbol *, void *), void *argument);
