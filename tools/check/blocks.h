// The memory that the runtime has handed out: mappings, and what the program has allocated.
// A block that has been given back is remembered until its address is used again.
#pragma once

#include "support/basics.h"
#include "support/source.h"

#include <sys/types.h>

enum block_kind { BLOCK_MAPPING, BLOCK_OF_DEVICE, BLOCK_OF_ALLOCATOR };

// Clang's line for a construct, or else the return address of a call.
struct place {
  const struct source *source;
  const void *code;
};

struct block {
  enum block_kind kind;
  uintptr_t address;
  size_t size;
  int device;              // -1 for the host
  const char *name;        // a mapping's variable, or the routine that allocated it
  uintptr_t allocators[2]; // asked for, and used
  struct place made, ended;
  bool has_ended;
  pid_t process;
  uint64_t serial;
  uintptr_t host; // of a mapping
};

void blocks_add(struct block block);
// Copies out the block at that address, and then marks it as given back at `place`, unless that is
// NULL.
bool blocks_find(const void *address, bool is_mapping, const struct place *place,
                 struct block *block);
// False means that no live allocation starts there. Takes no lock.
bool blocks_may_hold(const void *address);
// The block of device memory that best explains an address at most `reach` bytes outside it.
bool blocks_find_near(uintptr_t address, size_t reach, struct block *block);

// This process's live mappings, oldest first. The caller frees the items.
struct blocks {
  struct block *items;
  size_t count, capacity;
};
struct blocks blocks_list_mappings(void);

// For findings: "`a[0:n]`" or "memory from omp_target_alloc", and where it began and ended.
const char *block_name(const struct block *block);
void block_add_history(const struct block *block);
const struct source *place_source(struct place place);
