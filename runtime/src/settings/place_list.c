#include "settings/place_list.h"

#include "base/message.h"

#include <sys/mman.h>

static size_t bytes_for(int places) { return places * sizeof(struct cpu_mask); }

static void grow(struct place_list *list) {
  enum { FIRST_CAPACITY = 64 };
  int capacity = list->masks ? 2 * list->capacity : FIRST_CAPACITY;
  void *masks = list->masks ? mremap(list->masks, bytes_for(list->capacity), bytes_for(capacity),
                                     MREMAP_MAYMOVE)
                            : mmap(NULL, bytes_for(capacity), PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (masks == MAP_FAILED)
    message_fatal(NULL, "out of memory for a list of %d places", capacity);
  list->masks = masks;
  list->capacity = capacity;
}

struct cpu_mask *place_list_add(struct place_list *list) {
  if (list->count == list->capacity)
    grow(list);
  struct cpu_mask *place = &list->masks[list->count++];
  cpu_mask_clear(place);
  return place;
}

void place_list_drop_last(struct place_list *list) {
  assert(list->count > 0);
  list->count--;
}

void place_list_clear(struct place_list *list) {
  if (list->masks)
    munmap(list->masks, bytes_for(list->capacity));
  *list = (struct place_list){0};
}

void place_list_print(FILE *out, const struct place_list *list) {
  for (int place = 0; place < list->count; place++) {
    fputs(place ? ",{" : "{", out);
    cpu_mask_print(out, &list->masks[place], CPUS_AS_INTERVALS);
    fputc('}', out);
  }
}

// The pieces of a place come in the order of their lowest CPUs.
static void split_once(struct place_list *list, enum topology_level level, const char *root) {
  struct place_list finer = {0};
  for (int place = 0; place < list->count; place++) {
    struct cpu_mask *rest = &list->masks[place];
    FOR_EACH_CPU(cpu, rest) {
      struct cpu_mask *piece = place_list_add(&finer);
      topology_group(root, level, cpu, piece);
      cpu_mask_intersect(piece, rest);
      cpu_mask_subtract(rest, piece);
    }
  }
  place_list_clear(list);
  *list = finer;
}

void place_list_split(struct place_list *list, enum topology_level within,
                      enum topology_level level, const char *root) {
  // Larger pieces are split off directly: a NUMA domain may span sockets, and a cache domains.
  static const enum topology_level steps[] = {TOPOLOGY_SOCKET, TOPOLOGY_NUMA_DOMAIN,
                                              TOPOLOGY_LAST_CACHE, TOPOLOGY_CORE};
  if (level >= TOPOLOGY_MODULE)
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++)
      if (within < steps[step] && steps[step] < level)
        split_once(list, steps[step], root);
  split_once(list, level, root);
}
