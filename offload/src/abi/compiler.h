// What compiled code passes to this library, and the entry points of libomp that it calls in turn.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

struct ident {
  int32_t reserved[4];
  const char *location;
};

static inline const char *location_of(const struct ident *ident) {
  return ident ? ident->location : NULL;
}

enum { KERNEL_ARGUMENTS_VERSION = 3, KERNEL_NOWAIT = 1 };

struct kernel_arguments {
  uint32_t version, count;
  void **bases, **begins;
  const int64_t *sizes;
  const uint64_t *types;
  const char *const *names;
  void *const *mappers;
  uint64_t trip_count, flags;
  uint32_t teams[3], threads[3];
  uint32_t dynamic_shared_bytes;
};

// A depend object points at an array of these. The element before the array holds its length.
struct compiler_dependence {
  intptr_t address;
  size_t size;
  uint8_t kind;
};

// The task's private data follows.
struct compiler_task {
  void *shareds;
  int32_t (*entry)(int32_t gtid, struct compiler_task *);
  int32_t part;
  void *destructors, *priority;
};

enum { TASK_TIED = 1 };

#pragma GCC visibility push(default)
int32_t __kmpc_global_thread_num(const struct ident *ident);
struct compiler_task *
__kmpc_omp_target_task_alloc(const struct ident *ident, int32_t gtid, int32_t flags, size_t size,
                             size_t shareds_size, int32_t (*entry)(int32_t, struct compiler_task *),
                             int64_t device);
int32_t __kmpc_omp_task_with_deps(const struct ident *ident, int32_t gtid,
                                  struct compiler_task *task, int32_t count,
                                  struct compiler_dependence *dependences, int32_t noalias_count,
                                  struct compiler_dependence *noalias);
void __kmpc_omp_wait_deps(const struct ident *ident, int32_t gtid, int32_t count,
                          struct compiler_dependence *dependences, int32_t noalias_count,
                          struct compiler_dependence *noalias);
#pragma GCC visibility pop
