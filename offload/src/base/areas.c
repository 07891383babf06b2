#include "base/areas.h"

#include <stdio.h>
#include <stdlib.h>

static void read_areas(struct areas *areas) {
  FILE *file = fopen("/proc/self/maps", "re");
  if (!file)
    return;
  unsigned long begin, end, inode;
  char access[5];
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel wrote the numbers
  while (fscanf(file, "%lx-%lx %4s %*s %*s %lu%*[^\n]", &begin, &end, access, &inode) == 4)
    *APPEND(areas) = (struct area){begin, end, access[0] == 'r', access[1] == 'w', inode != 0};
  (void)fclose(file);
}

static int compare_with_area(const void *address, const void *element) {
  const struct area *area = element;
  return ((uintptr_t)address >= area->end) - ((uintptr_t)address < area->begin);
}

struct area areas_find(struct areas *areas, const void *address) {
  if (!areas->count)
    read_areas(areas);
  const struct area *found =
      areas->count ? bsearch(address, areas->items, areas->count, sizeof *found, compare_with_area)
                   : NULL;
  if (!found || !found->is_readable)
    return (struct area){0};
  struct area area = *found;
  const struct area *next = found + 1;
  if (area.has_file && area.is_writable && next < areas->items + areas->count &&
      next->begin == area.end && next->is_writable && !next->has_file)
    area.end = next->end;
  return area;
}

void areas_release(struct areas *areas) { free(areas->items); }
