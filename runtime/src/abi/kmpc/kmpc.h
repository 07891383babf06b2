// What the entry points of clang's and flang's ABI have in common.
//
// Most take a location and a gtid first. The gtid is ignored: the thread's record is one load
// away, and is right even where compiled code has kept the gtid of another thread.
#pragma once

#include "abi/entry.h"
#include "base/compiler.h"
#include "team/lifecycle.h"

struct ident {
  int32_t reserved_1;
  int32_t flags;
  int32_t reserved_2;
  int32_t reserved_3;
  const char *source;
};

#define CALL_SITE UNUSED const struct ident *ident, UNUSED int32_t gtid

static inline const char *ident_source(const struct ident *ident) {
  return ident ? ident->source : NULL;
}

// For the macros of abi/entry.h.
#define AT_IDENT .location = ident_source(ident)

// What the flags of a call's location say about its construct.
enum {
  IDENT_EXPLICIT_BARRIER = 0x20,
  IDENT_IMPLICIT_BARRIER = 0x40,
  IDENT_SECTIONS = 0x400,
};

static inline bool ident_has(const struct ident *ident, int32_t flag) {
  return ident && (ident->flags & flag);
}

enum kmpc_schedule {
  KMPC_STATIC_CHUNKED = 33,
  KMPC_STATIC = 34,
  KMPC_DYNAMIC = 35,
  KMPC_GUIDED = 36,
  KMPC_RUNTIME = 37,
  KMPC_AUTO = 38,
  KMPC_STATIC_SIMD = 45,
  KMPC_GUIDED_SIMD = 46,
  KMPC_RUNTIME_SIMD = 47,
  KMPC_ORDERED_OFFSET = 32, // added to the first six
  KMPC_DISTRIBUTE_CHUNKED = 91,
  KMPC_DISTRIBUTE = 92,
  KMPC_MONOTONIC = 1 << 29,
  KMPC_NONMONOTONIC = 1 << 30,
};
