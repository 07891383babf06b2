// Attributes and hints, by the names that the runtime uses for them.
#pragma once

#define EXPORT __attribute__((visibility("default")))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define UNUSED __attribute__((unused))

// A thread-local variable; see os/thread_local.h. A function finds all those that it uses with one
// short call. Keep them small: glibc has 512 bytes of fast storage for all libraries from dlopen.
#define FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("local-dynamic")))

// A large table that few processes touch. The linker puts these last, which leaves the other
// variables on few pages: each costs a fault as the process starts.
#define SELDOM_USED __attribute__((section(".bss.seldom")))

enum { CACHE_LINE = 64 };
// Starts a group of fields on a cache line of its own, so that its writers disturb no other group.
// It is two lines wide because processors fetch lines in aligned pairs.
#define OWN_LINE _Alignas(2 * CACHE_LINE)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CONTAINER_OF(pointer, type, field) ((type *)((char *)(pointer) - offsetof(type, field)))
