// Attributes and hints, by the names that the runtime uses for them.
#pragma once

#define EXPORT __attribute__((visibility("default")))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define UNUSED __attribute__((unused))

// One short call finds all that a function uses; see os/thread_local.h. Keep them small: glibc
// spares 512 bytes of its fastest storage for all the libraries that are opened late.
#define FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("local-dynamic")))

// A large table that few processes touch. The linker puts these last, which leaves the other
// variables on few pages: each costs a fault as the process starts.
#define SELDOM_USED __attribute__((section(".bss.seldom")))

enum { CACHE_LINE = 64 };
// Starts a group of fields with its own writer. Processors fetch lines in aligned pairs.
#define OWN_LINE _Alignas(2 * CACHE_LINE)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CONTAINER_OF(pointer, type, field) ((type *)((char *)(pointer) - offsetof(type, field)))
