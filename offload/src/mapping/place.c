// Small things share one block, laid out as: only to the device, both ways, only back, neither.
// Each direction is then one stretch of memory, and so one transfer.
#include "mapping/place.h"

#include "base/info.h"
#include "device/memory.h"
#include "mapping/claim.h"
#include "mapping/query.h"

// A mapping that outlives its construct keeps the whole block alive, so there only tiny ones share.
enum { LARGEST_PACKED_FOR_KERNEL = 128 * KIB, LARGEST_PACKED_FOR_DATA = KIB };

struct piece {
  const char *name;
  size_t size, alignment, skew;
  struct block **block;
  char **address;
};

// The pack is laid out twice: first to learn its size, and then in its block.
struct layout {
  struct maps *maps;
  struct block *pack;
  size_t size, alignment;
  failure failed;
};

static failure take(struct maps *maps, size_t size, size_t alignment, const char *purpose,
                    struct block **block) {
  failure failed = memory_take(maps_device(maps), MEMORY_DEVICE, size, alignment, block);
  return failed || *block ? failed : query_out_of_memory(maps_device(maps), size, purpose);
}

static void place(struct layout *layout, struct piece piece) {
  struct maps *maps = layout->maps;
  if (piece.size > (maps->for_kernel ? LARGEST_PACKED_FOR_KERNEL : LARGEST_PACKED_FOR_DATA) ||
      maps_device(maps)->plugin->isolates_items) {
    if (layout->failed || *piece.block)
      return;
    struct device *device = maps_device(maps);
    layout->failed =
        memory_take(device, MEMORY_DEVICE, piece.size + piece.skew, BLOCK_ALIGNMENT, piece.block);
    if (*piece.block)
      *piece.address = (*piece.block)->address + piece.skew;
    else if (!layout->failed)
      layout->failed = query_out_of_memory(device, piece.size, label_variable(piece.name).text);
    return;
  }
  // A warp reads an array best from the start of a cache line.
  size_t alignment = larger(piece.alignment, piece.size >= KIB ? 128 : 16);
  size_t offset = round_up(layout->size, alignment) + piece.skew;
  layout->size = offset + piece.size;
  layout->alignment = larger(layout->alignment, alignment);
  if (layout->pack) {
    *piece.block = block_share(layout->pack);
    *piece.address = layout->pack->address + offset;
  }
}

static void place_private(struct layout *layout, struct item *item) {
  uintptr_t host = (uintptr_t)(item->pointer ? item->pointer : item->begin);
  size_t alignment = (size_t)1 << __builtin_ctzl(host | BLOCK_ALIGNMENT);
  place(layout, (struct piece){item->name, larger(item->size, 1), alignment, 0,
                               &item->private_block, &item->device_base});
}

static void lay_out(struct layout *layout) {
  static const uint8_t order[] = {MAP_TO, MAP_TO | MAP_FROM, MAP_FROM, 0};
  FOR_EACH_ITEM(item, layout->maps) {
    if (item->role == ITEM_PRIVATE)
      place_private(layout, item);
  }
  for (size_t group = 0; group < sizeof order; group++)
    FOR_EACH_CLAIM(claim, layout->maps) {
      struct mapping *mapping = claim->mapping;
      if (claim->fresh && claim->directions == order[group])
        place(layout, (struct piece){claim->name, mapping_size(mapping), claim->alignment,
                                     claim->skew, &mapping->block, &mapping->device});
    }
}

failure place_items(struct maps *maps) {
  struct layout layout = {.maps = maps};
  lay_out(&layout);
  if (layout.failed || !layout.size)
    return layout.failed;
  failure failed =
      take(maps, layout.size, layout.alignment, "the construct's small items", &maps->pack);
  if (failed)
    return failed;
  lay_out(&(struct layout){.maps = maps, .pack = maps->pack});
  block_drop(maps->pack);
  return NULL;
}
