// What `tomte check` needs to know about memory, and OMPT does not tell. Private.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct plugin;

// `location` and `name` are clang's descriptions, or NULL. Any thread may make any call.
struct checker {
  // A new device. Its plugin may be replaced.
  void (*adopt)(const struct plugin **plugin, bool shares_host_memory);
  void (*failed)(int device, const char *location, const char *cause);

  // Around each use of device memory by the library, kernels included.
  // `device` is -1 except in a construct that its thread carries out from beginning to end.
  void (*begin_work)(int device, const char *location, bool blocks);
  void (*end_work)(void);
  // For each argument of the kernel that this thread is about to launch.
  // `mapped` is the host address of the mapping that the value comes from, or NULL.
  void (*passing)(const char *name, const void *value, bool is_pointer, const void *mapped);
  // The program gets the device address of mapped storage, and may copy to and from it unseen.
  void (*giving_address)(void);
  // The program has asked whether a device can reach host memory, and may rely on the answer.
  void (*asked_for_access)(void);

  void (*mapped)(int device, const void *address, const void *host, size_t size, const char *name);
  void (*unmapped)(const void *address);
  // The device's copy of this host pointer, or Fortran descriptor, has been brought up to date.
  void (*attached)(int device, const void *host, size_t size);

  // `device` is -1 for the host. A free is reported before anything is done.
  void (*target_allocated)(const char *routine, const void *address, size_t size, int device);
  void (*target_freeing)(const char *routine, const void *address, int device);
  // `used` differs from `asked` after a fallback.
  void (*allocated)(const void *address, size_t size, uintptr_t asked, uintptr_t used);
  void (*naming_allocator)(const void *address, uintptr_t allocator);
  void (*freeing)(const void *address);
};

// NULL, or set as the tool starts and never again.
extern __attribute__((visibility("default"))) const struct checker *tomte_link_checker;

#define TELL_CHECKER(event, ...)                                                                   \
  (__builtin_expect(tomte_link_checker != NULL, 0) ? tomte_link_checker->event(__VA_ARGS__)        \
                                                   : (void)0)
