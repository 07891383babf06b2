#include "check/work.h"

#include "check/arena.h"
#include "check/caller.h"
#include "check/finding.h"
#include "check/guarded_table.h"
#include "check/remarks.h"
#include "check/stale.h"

#include <string.h>

enum { NAMED_ARGUMENTS = 64 };

static _Thread_local struct {
  unsigned depth;
  int device;
  bool blocks;
  const char *location;
  size_t argument_count;
  const char *argument_names[NAMED_ARGUMENTS];
} work;

// Pointers that kernels were given with no mapping behind them, by construct and name.
struct loose_pointer {
  const char *name;
  const void *value;
};
static struct guarded_table loose_pointers;

__attribute__((constructor)) static void prepare(void) { guarded_table_prepare(&loose_pointers); }

bool work_is_under_way(void) { return work.depth > 0; }

struct place work_place(void) {
  const struct source *source = source_of_construct(work.depth ? work.location : NULL);
  return source != &source_unknown ? (struct place){.source = source}
                                   : (struct place){.code = caller_of_runtime()};
}

bool work_blocks(void) { return work.depth && work.blocks && work.device >= 0; }

void work_on_begin(int device, const char *location, bool blocks) {
  work.depth++;
  work.device = device;
  work.blocks = blocks;
  work.location = location;
  work.argument_count = 1; // the hidden one
  if (blocks && remarks_are_wanted())
    remarks_add(REMARK_DEVICE_WAIT, work_place());
  arena_open();
}

void work_on_end(void) {
  stale_on_end_of_work();
  arena_close();
  work.depth--;
}

void work_on_passing(const char *name, const void *value, bool is_pointer, const void *mapped) {
  if (work.argument_count < NAMED_ARGUMENTS)
    work.argument_names[work.argument_count++] = name;
  if (mapped)
    stale_on_passing(work.device, mapped);
  if (mapped || !is_pointer || !value)
    return;
  struct loose_pointer pointer = {source_variable_name(name), value};
  struct key key = {(uintptr_t)work.location, (uintptr_t)name, 0};
  struct table *table = guarded_table_lock(&loose_pointers);
  *(struct loose_pointer *)table_get_or_make(table, key, sizeof pointer) = pointer;
  guarded_table_unlock(&loose_pointers);
}

const char *work_argument_name(size_t index) {
  return index < work.argument_count ? source_variable_name(work.argument_names[index]) : NULL;
}

void work_on_mapped(int device, const void *address, const void *host, size_t size,
                    const char *name) {
  blocks_add((struct block){BLOCK_MAPPING, (uintptr_t)address, size, device,
                            source_variable_name(name), .made = work_place(),
                            .host = (uintptr_t)host});
  stale_on_mapped(device, address, host, size, source_variable_name(name));
}

void work_on_unmapped(const void *address) {
  struct block block;
  struct place place = work_place();
  if (blocks_find(address, true, &place, &block))
    stale_on_unmapped(block.device, block.host);
}

// A GPU tells neither the address nor the instruction, so the likely pointers are named.
void work_on_failed(int device, const char *location, const char *cause) {
  if (!strcasestr(cause, "ILLEGAL_ADDRESS") && !strcasestr(cause, "memory"))
    return;
  finding_begin("a kernel touches unmapped memory");
  finding_add("device %d has failed: %s", device, cause);
  // gcc passes no location.
  if (source_of_construct(location) == &source_unknown && work_is_under_way())
    finding_add_at(place_source(work_place()), "the fault was noticed by the construct");
  else
    finding_add_at(source_of_construct(location), "the kernel is");
  const struct table *table = guarded_table_lock(&loose_pointers);
  FOR_EACH_ENTRY(entry, table) {
    const struct loose_pointer *pointer = entry->value;
    struct block block;
    if (entry->key.first == (uintptr_t)location &&
        (!blocks_find_near((uintptr_t)pointer->value, 0, &block) || block.has_ended))
      finding_add("its pointer `%s` holds %p, which is not mapped",
                  pointer->name ? pointer->name : "?", pointer->value);
  }
  finding_end();
}
