#include "msgpack.h"

#include <string.h>

enum kind { KIND_NUMBER, KIND_TEXT, KIND_ARRAY, KIND_MAP, KIND_OTHER };

struct item {
  enum kind kind;
  uint64_t value; // the number, the length or the count
  const unsigned char *bytes;
};

static const unsigned char *take(struct msgpack *cursor, uint64_t size) {
  cursor->failed |= size > (uint64_t)(cursor->end - cursor->next);
  if (cursor->failed)
    return NULL;
  cursor->next += size;
  return cursor->next - size;
}

static uint64_t take_big_endian(struct msgpack *cursor, unsigned size) {
  const unsigned char *bytes = take(cursor, size);
  uint64_t value = 0;
  for (unsigned index = 0; bytes && index < size; index++)
    value = value << 8 | bytes[index];
  return value;
}

static struct item with_bytes(struct msgpack *cursor, enum kind kind, uint64_t size) {
  return (struct item){kind, size, take(cursor, size)};
}

// Every element takes a byte at least, so a count that passes is safe to loop or allocate by.
static struct item with_elements(struct msgpack *cursor, enum kind kind, uint64_t count) {
  cursor->failed |= count > (uint64_t)(cursor->end - cursor->next);
  return (struct item){kind, count, NULL};
}

// Reads a value, or the head of an array or map. Within each range of tags the width doubles.
static struct item take_item(struct msgpack *cursor) {
  unsigned tag = take_big_endian(cursor, 1);
  switch (tag) {
  case 0x00 ... 0x7f:
    return (struct item){KIND_NUMBER, tag, NULL};
  case 0x80 ... 0x8f:
    return with_elements(cursor, KIND_MAP, tag - 0x80);
  case 0x90 ... 0x9f:
    return with_elements(cursor, KIND_ARRAY, tag - 0x90);
  case 0xa0 ... 0xbf:
    return with_bytes(cursor, KIND_TEXT, tag - 0xa0);
  case 0xc2 ... 0xc3: // false, true
    return (struct item){KIND_NUMBER, tag - 0xc2, NULL};
  case 0xc4 ... 0xc6: // binary
    return with_bytes(cursor, KIND_OTHER, take_big_endian(cursor, 1U << (tag - 0xc4)));
  case 0xc7 ... 0xc9: // extension
    return with_bytes(cursor, KIND_OTHER, 1 + take_big_endian(cursor, 1U << (tag - 0xc7)));
  case 0xca ... 0xcb: // real
    return with_bytes(cursor, KIND_OTHER, 4U << (tag - 0xca));
  case 0xcc ... 0xcf:
    return (struct item){KIND_NUMBER, take_big_endian(cursor, 1U << (tag - 0xcc)), NULL};
  case 0xd0 ... 0xd3: // signed integer
    return with_bytes(cursor, KIND_OTHER, 1U << (tag - 0xd0));
  case 0xd4 ... 0xd8: // extension of fixed size
    return with_bytes(cursor, KIND_OTHER, 1 + (1U << (tag - 0xd4)));
  case 0xd9 ... 0xdb:
    return with_bytes(cursor, KIND_TEXT, take_big_endian(cursor, 1U << (tag - 0xd9)));
  case 0xdc ... 0xdd:
    return with_elements(cursor, KIND_ARRAY, take_big_endian(cursor, 2U << (tag - 0xdc)));
  case 0xde ... 0xdf:
    return with_elements(cursor, KIND_MAP, take_big_endian(cursor, 2U << (tag - 0xde)));
  default: // nil, small negative integers
    return with_bytes(cursor, KIND_OTHER, 0);
  }
}

static struct item expect(struct msgpack *cursor, enum kind kind) {
  struct item item = take_item(cursor);
  cursor->failed |= item.kind != kind || item.value > UINT32_MAX;
  return cursor->failed ? (struct item){kind, 0, (const unsigned char *)""} : item;
}

uint32_t msgpack_read_map(struct msgpack *cursor) { return expect(cursor, KIND_MAP).value; }
uint32_t msgpack_read_array(struct msgpack *cursor) { return expect(cursor, KIND_ARRAY).value; }
uint32_t msgpack_read_number(struct msgpack *cursor) { return expect(cursor, KIND_NUMBER).value; }

struct msgpack_text msgpack_read_text(struct msgpack *cursor) {
  struct item item = expect(cursor, KIND_TEXT);
  return (struct msgpack_text){(const char *)item.bytes, item.value};
}

void msgpack_skip(struct msgpack *cursor) {
  for (uint64_t left = 1; left > 0 && !cursor->failed; left--) {
    struct item item = take_item(cursor);
    if (item.kind == KIND_ARRAY)
      left += item.value;
    else if (item.kind == KIND_MAP)
      left += 2 * item.value;
  }
}

bool msgpack_text_is(struct msgpack_text text, const char *wanted) {
  return text.length == strlen(wanted) && memcmp(text.bytes, wanted, text.length) == 0;
}
