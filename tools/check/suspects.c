#include "check/suspects.h"

#include "support/module.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// Pointers are in structures, which are small or repeat.
enum { SEARCHED_BYTES = 4096 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct extents allowed;
static atomic_bool heap_is_excused;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

// Early, so that fork takes this lock after the arena's.
__attribute__((constructor(103))) static void survive_fork(void) {
  pthread_atfork(lock, unlock, unlock);
}

void suspects_allow(void *address, size_t size) {
  lock();
  *APPEND(&allowed) = (struct extent){address, size};
  unlock();
}

void suspects_withdraw(void *address) {
  lock();
  FOR_EACH(extent, &allowed) {
    if (extent->address == address)
      *extent = allowed.items[--allowed.count];
  }
  unlock();
}

void suspects_excuse_heap(void) { atomic_store(&heap_is_excused, true); }

static bool lies_in(const struct extents *extents, const void *address) {
  FOR_EACH(extent, extents) {
    if ((uintptr_t)address - (uintptr_t)extent->address <= extent->size)
      return true;
  }
  return false;
}

struct host_memory {
  struct extents data, stack;
};

// Lines are such as "7ffd0000-7ffd2000 rw-p 00000000 00:00 0 [stack]".
static struct host_memory read_host_memory(void) {
  struct host_memory memory = {0};
  FILE *maps = fopen("/proc/self/maps", "re");
  char *line = NULL;
  for (size_t capacity = 0; maps && getline(&line, &capacity, maps) > 0;) {
    char *rest = NULL;
    uintptr_t begin = strtoul(line, &rest, 16);
    uintptr_t end = strtoul(rest + 1, &rest, 16);
    struct extents *list = strstr(rest, " [stack]") ? &memory.stack : &memory.data;
    if (rest[1] == 'r' && rest[3] != 'x' && !arena_contains((void *)begin))
      *APPEND(list) = (struct extent){(char *)begin, end - begin - 1};
  }
  free(line);
  if (maps)
    (void)fclose(maps);
  return memory;
}

static bool is_suspect(const struct host_memory *memory, const void *value) {
  if (!value)
    return false;
  if (lies_in(&memory->stack, value))
    return true;
  if (!lies_in(&memory->data, value))
    return false;
  struct module module;
  if (module_find((uintptr_t)value, &module))
    return !module_is_device_image(&module);
  lock();
  bool is_allowed = lies_in(&allowed, value);
  unlock();
  return !is_allowed && !atomic_load(&heap_is_excused);
}

static void consider(struct suspects *suspects, const struct host_memory *memory, void **word,
                     int argument) {
  void *value = __atomic_load_n(word, __ATOMIC_RELAXED);
  if (suspects->count < MOST_SUSPECTS && is_suspect(memory, value))
    *APPEND(suspects) = (struct suspect){word, value, argument};
}

struct search {
  struct suspects suspects;
  struct host_memory memory;
};

static void search_allocation(struct extent allocation, void *argument) {
  struct search *search = argument;
  size_t bytes = allocation.size < SEARCHED_BYTES ? allocation.size : SEARCHED_BYTES;
  for (size_t index = 0; index < bytes / sizeof(void *); index++)
    consider(&search->suspects, &search->memory, (void **)allocation.address + index, -1);
}

struct suspects suspects_find(void **arguments, size_t count) {
  struct search search = {.memory = read_host_memory()};
  for (size_t index = 0; index < count; index++)
    consider(&search.suspects, &search.memory, &arguments[index], (int)index);
  arena_visit(search_allocation, &search);
  free(search.memory.data.items);
  free(search.memory.stack.items);
  return search.suspects;
}
