// Reads a code object with libelf and msgpack-c, so that it shares no mistake with the plugin.
#pragma once

#include "memory.h"

#include <msgpack.h>

// A kernel descriptor, which is what the hardware reads.
struct descriptor {
  uint32_t group_bytes, private_bytes, kernarg_bytes;
  uint8_t rest[44];
  uint16_t code_properties;
  uint8_t reserved[6];
};
enum { DESCRIPTOR_WAVE_32 = 1 << 10, DESCRIPTOR_DYNAMIC_STACK = 1 << 11 };

struct symbol {
  char *name;
  char *address;
  bool is_kernel;
  struct descriptor descriptor;
  msgpack_object metadata;
};

struct code_object {
  struct block *memory;
  msgpack_zone *zone; // holds the metadata
  struct symbol *symbols;
  size_t symbol_count;
};

hsa_status_t code_object_load(struct code_object *code, const struct agent *gpu, const void *bytes,
                              size_t size);
void code_object_unload(struct code_object *code);

// The value under a key of a map, or nil.
msgpack_object field(msgpack_object map, const char *key);
bool text_is(msgpack_object text, const char *wanted);
