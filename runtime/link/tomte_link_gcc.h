// The part of the contract between libomp and libomptarget that serves gcc's target constructs.
//
// A program from gcc links only libgomp, so libomp has the entry points. When the first image is
// registered it loads libomptarget, and from then on offers it each construct. It runs on the host
// those that are declined.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

// A map item's kind is the low byte of a word, and the logarithm of its alignment the high one.
enum gcc_map_kind {
  GCC_MAP_TO = 0x01, // these two are bits, in each kind below that says "and directions"
  GCC_MAP_FROM = 0x02,
  GCC_MAP_PLAIN = 0x00,    // and directions
  GCC_MAP_ALWAYS = 0x10,   // and at least one direction
  GCC_MAP_IMPLICIT = 0x60, // and directions
  GCC_MAP_PRESENT = 0x06,
  GCC_MAP_ALWAYS_PRESENT = 0x94, // and at least one direction
  GCC_MAP_DELETE = 0x07,
  GCC_MAP_RELEASE = 0x17,
  GCC_MAP_EMPTY_SECTION = 0x0f,
  GCC_MAP_DELETE_EMPTY_SECTION = 0x1f,
  GCC_MAP_DESCRIPTOR = 0x05,
  // The size counts the member items that follow.
  GCC_MAP_STRUCT = 0x1c,
  GCC_MAP_UNORDERED_STRUCT = 0x5c,
  // The address is that of a pointer, and the size leads from its value to the mapped section.
  GCC_MAP_POINTER = 0x04, // the first two also map the pointer itself
  GCC_MAP_POINTER_TO_EMPTY_SECTION = 0x1e,
  GCC_MAP_ALWAYS_POINTER = 0x1d,
  GCC_MAP_ATTACH = 0x50,
  GCC_MAP_ATTACH_EMPTY_SECTION = 0x52,
  GCC_MAP_DETACH = 0x51,
  GCC_MAP_FORCE_DETACH = 0xd1,
  GCC_MAP_FIRSTPRIVATE = 0x0c,
  GCC_MAP_VALUE = 0x0d, // firstprivate, with the value in place of the address
  // The address is replaced by the device's.
  GCC_MAP_USE_DEVICE_POINTER = 0x0e,
  GCC_MAP_USE_DEVICE_POINTER_IF_PRESENT = 0x10,
};

struct gcc_maps {
  size_t count;
  void **addresses;
  const size_t *sizes;
  const unsigned short *kinds;
};

static inline enum gcc_map_kind gcc_map_kind(const struct gcc_maps *maps, size_t index) {
  return maps->kinds[index] & 0xff;
}

static inline size_t gcc_map_alignment(const struct gcc_maps *maps, size_t index) {
  return (size_t)1 << (maps->kinds[index] >> 8);
}

// An absent optional argument and an unallocated array have no address.
static inline bool gcc_map_is_firstprivate(const struct gcc_maps *maps, size_t index) {
  return gcc_map_kind(maps, index) == GCC_MAP_FIRSTPRIVATE && maps->addresses[index];
}

// gfortran passes a firstprivate array with a descriptor as three items: the descriptor, the data,
// and an attachment. That one's address is the descriptor's slot in `addresses`, and its size is
// the word of the descriptor that must point to the copy. For such an attachment this gives the
// descriptor's index, and for any other item `index`.
static inline size_t gcc_map_private_descriptor(const struct gcc_maps *maps, size_t index) {
  if (gcc_map_kind(maps, index) != GCC_MAP_ATTACH || index == 0 ||
      gcc_map_kind(maps, index - 1) != GCC_MAP_FIRSTPRIVATE)
    return index;
  size_t slot = ((size_t)maps->addresses[index] - (size_t)maps->addresses) / sizeof(void *);
  return slot < index ? slot : index;
}

enum gcc_construct_kind { GCC_TARGET, GCC_DATA, GCC_ENTER_DATA, GCC_EXIT_DATA, GCC_UPDATE };

// Compiled code passes the second for a false `if` clause and for omp_initial_device.
enum { GCC_NO_DEVICE_CLAUSE = -1, GCC_HOST_DEVICE = -2 };
// In place of a number of teams. Since gcc 13.
enum { GCC_NO_TEAMS_CONSTRUCT = -2 };

struct gcc_construct {
  enum gcc_construct_kind kind;
  int device;
  struct gcc_maps maps;
  bool nowait;
  void **depend; // or NULL
  // For GCC_TARGET. The numbers are 0 without a clause, and -1 if only the region can tell.
  void (*region)(void *block);
  int teams, thread_limit;
};

struct gcc_front_end {
  // Makes the devices appear before the first image is registered.
  void (*expect_image)(void);
  void (*register_image)(unsigned version, const void *host_table, int type, const void *image);
  void (*unregister_image)(const void *image);
  // False if the construct is the host's. It has then done nothing.
  bool (*run)(const struct gcc_construct *construct);
  // Ends the thread's innermost GCC_DATA construct, also if that was declined.
  void (*end_data)(void);
  // For the interop construct. The host's object is NULL.
  void *(*create_interop)(int device, bool with_queue);
  void (*use_interop)(void *object);
  void (*destroy_interop)(void *object);
};

#pragma GCC visibility push(default)

// Defined by libomptarget.
extern const struct gcc_front_end tomte_link_gcc_front_end;

// Returns the data of a new task, whose body hands one construct to a device and does nothing else.
void *tomte_link_create_gcc_task(void (*body)(void *data), size_t bytes);
// `construct` gives the dependences, and whether the task is deferred. If `has_read_stack` is not
// NULL, this returns only when the body has set it or the task is complete.
void tomte_link_submit_gcc_task(void *data, int device, const struct gcc_construct *construct,
                                const atomic_bool *has_read_stack);

#pragma GCC visibility pop
