#include "cuda/appendix.h"

#include <string.h>

struct appendix appendix_read(const struct elf_image *image) {
  struct appendix_footer footer;
  _Static_assert(sizeof footer <= sizeof image->header, "any image is as large as a footer");
  size_t before = image->size - sizeof footer;
  const char *end = image->bytes + before;
  memcpy(&footer, end, sizeof footer);
  if (memcmp(footer.magic, APPENDIX_MAGIC, sizeof footer.magic) != 0 || footer.ptx_size > before)
    return (struct appendix){0};
  bool has_ptx = footer.ptx_size && end[-1] == '\0';
  return (struct appendix){has_ptx ? end - footer.ptx_size : NULL, footer.stack_bytes,
                           footer.needs_linking};
}
