// Small things share one block, laid out as: only to the device, both ways, only back, neither.
// Each direction is then one stretch of memory, and so one transfer.
#include "issue/place.h"

#include "base/info.h"
#include "device/memory.h"
#include "mapping/query.h"
#include "tomte_checker.h"

// A mapping that outlives its construct keeps the whole block alive, so there only tiny ones share.
enum { LARGEST_PACKED_FOR_KERNEL = 128 * KIB, LARGEST_PACKED_FOR_DATA = KIB };
enum { GROUP_PRIVATE, GROUP_TO, GROUP_BOTH_WAYS, GROUP_FROM, GROUP_NEITHER, GROUPS };

// The device address is `skew` past a multiple of `alignment`.
struct piece {
  size_t size, alignment, skew;
  int group;
};

// A group starts at a multiple of its alignment. `size` is what has been laid out in it so far.
struct group {
  size_t start, size, alignment;
};

static struct piece piece_of(const struct step *step) {
  static const uint8_t groups[] = {[0] = GROUP_NEITHER,
                                   [MAP_TO] = GROUP_TO,
                                   [MAP_FROM] = GROUP_FROM,
                                   [MAP_TO | MAP_FROM] = GROUP_BOTH_WAYS};
  size_t alignment = step->allocation.alignment;
  const struct mapping *mapping = step->mapping;
  if (!mapping)
    return (struct piece){larger(step->item->size, 1), alignment, 0, GROUP_PRIVATE};
  return (struct piece){mapping_size(mapping), alignment, mapping->range.begin & (alignment - 1),
                        groups[step->allocation.directions]};
}

static void assign(const struct device *device, const struct step *step, struct block *block,
                   size_t offset) {
  struct mapping *mapping = step->mapping;
  *(mapping ? &mapping->block : &step->item->private_block) = block;
  *(mapping ? &mapping->device : &step->item->private_copy) = block->address + offset;
  if (mapping)
    TELL_CHECKER(mapped, device->number, mapping->device, (void *)mapping->range.begin,
                 mapping_size(mapping), mapping->name);
}

static failure place_alone(struct device *device, const struct step *step, struct piece piece) {
  struct block *block;
  TRY(memory_take(device, MEMORY_DEVICE, piece.size + piece.skew, BLOCK_ALIGNMENT, &block));
  if (!block)
    return query_out_of_memory(
        device, piece.size,
        label_variable(step->mapping ? step->mapping->name : step->item->name).text);
  assign(device, step, block, piece.skew);
  return NULL;
}

// Returns its offset in the group. A warp reads an array best from the start of a cache line.
static size_t lay_out(struct group *group, struct piece piece) {
  size_t alignment = larger(piece.alignment, piece.size >= KIB ? 128 : 16);
  size_t offset = round_up(group->size, alignment) + piece.skew;
  group->size = offset + piece.size;
  group->alignment = larger(group->alignment, alignment);
  return offset;
}

// Gives each group its start and empties it again, for the second laying out.
static struct group join(struct group *groups) {
  struct group whole = {0};
  for (struct group *group = groups; group < groups + GROUPS; group++) {
    if (!group->size)
      continue;
    group->start = round_up(whole.size, group->alignment);
    whole.size = group->start + group->size;
    whole.alignment = larger(whole.alignment, group->alignment);
    group->size = 0;
  }
  return whole;
}

// The pack is laid out twice: first to learn its size, and then in its block.
failure place_steps(const struct plan *plan, struct device *device, const struct block **pack) {
  size_t largest_packed = device->plugin->isolates_items ? 0
                          : plan->launch                 ? LARGEST_PACKED_FOR_KERNEL
                                                         : LARGEST_PACKED_FOR_DATA;
  struct group groups[GROUPS] = {0};
  size_t packed = 0;
  FOR_EACH_UNISSUED(step, plan) {
    if (step->kind != STEP_ALLOCATE)
      continue;
    struct piece piece = piece_of(step);
    if (piece.size > largest_packed) {
      TRY(place_alone(device, step, piece));
    } else {
      lay_out(&groups[piece.group], piece);
      packed++;
    }
  }
  if (!packed)
    return NULL;
  struct group whole = join(groups);
  struct block *block;
  TRY(memory_take(device, MEMORY_DEVICE, whole.size, whole.alignment, &block));
  if (!block)
    return query_out_of_memory(device, whole.size, "the construct's small items");
  block_set_owners(block, packed);
  FOR_EACH_UNISSUED(step, plan) {
    if (step->kind != STEP_ALLOCATE)
      continue;
    struct piece piece = piece_of(step);
    struct group *group = &groups[piece.group];
    if (piece.size <= largest_packed)
      assign(device, step, block, group->start + lay_out(group, piece));
  }
  *pack = block;
  return NULL;
}
