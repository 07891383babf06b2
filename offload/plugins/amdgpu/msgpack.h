// A cursor over MessagePack, the format of a code object's metadata. After bad or missing input
// `failed` stays set and every read gives zero, so callers check once, at the end.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct msgpack {
  const unsigned char *next, *end;
  bool failed;
};

struct msgpack_text {
  const char *bytes; // with no final NUL
  size_t length;
};

// These give the count of pairs or elements, which follow.
uint32_t msgpack_read_map(struct msgpack *cursor);
uint32_t msgpack_read_array(struct msgpack *cursor);
struct msgpack_text msgpack_read_text(struct msgpack *cursor);
// An unsigned integer of up to 32 bits, or a boolean.
uint32_t msgpack_read_number(struct msgpack *cursor);
void msgpack_skip(struct msgpack *cursor);

bool msgpack_text_is(struct msgpack_text text, const char *wanted);
