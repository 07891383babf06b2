// Locks, the clock, and host memory for the library's own records.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

// Sections are short, so a waiter spins a little before it sleeps.
#define LOCK_INITIALIZER PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
static inline void lock_init(pthread_mutex_t *mutex) { *mutex = (pthread_mutex_t)LOCK_INITIALIZER; }
static inline void lock(pthread_mutex_t *mutex) { (void)pthread_mutex_lock(mutex); }
static inline void unlock(pthread_mutex_t *mutex) { (void)pthread_mutex_unlock(mutex); }
// By some thread. For assertions.
static inline bool is_locked(pthread_mutex_t *mutex) {
  if (pthread_mutex_trylock(mutex) != 0)
    return true;
  unlock(mutex);
  return false;
}

enum { CACHE_LINE = 64, KIB = 1 << 10, MIB = 1 << 20, MICROSECOND = 1000, MILLISECOND = 1000000 };

static inline int64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t divide_up(size_t a, size_t b) { return a / b + (a % b != 0); }
static inline size_t round_up(size_t a, size_t power_of_two) {
  return (a + power_of_two - 1) & ~(power_of_two - 1);
}

#define CONTAINER_OF(pointer, type, member)                                                        \
  ((type *)((char *)(1 ? (pointer) : &((type *)0)->member) - offsetof(type, member)))

// These end the program with a message if the host is out of memory.
_Noreturn void host_out_of_memory(size_t size);
__attribute__((returns_nonnull)) void *host_allocate(size_t size);
__attribute__((returns_nonnull)) void *host_allocate_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *host_allocate_aligned(size_t alignment, size_t size);
__attribute__((returns_nonnull)) void *host_duplicate(const void *bytes, size_t size);
// Returns the array with room for more elements, and updates `capacity`.
__attribute__((returns_nonnull)) void *host_grow(void *array, size_t *capacity, size_t size);

// A growing array, empty when zeroed. LIST_FIELDS makes one of a structure that has a name.
#define LIST_FIELDS(type)                                                                          \
  type *items;                                                                                     \
  size_t count, capacity
#define LIST(type)                                                                                 \
  struct {                                                                                         \
    LIST_FIELDS(type);                                                                             \
  }

// A new, uninitialised last element.
#define APPEND(list)                                                                               \
  ((list)->count == (list)->capacity                                                               \
       ? (list)->items = host_grow((list)->items, &(list)->capacity, sizeof *(list)->items)        \
       : 0,                                                                                        \
   &(list)->items[(list)->count++])
