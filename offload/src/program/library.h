// A program or shared library that holds offloaded code, as its constructor describes it.
#pragma once

#include "device/device.h"

// The compiler's records.
struct image_descriptor {
  const char *begin, *end;
  const void *entries_begin, *entries_end;
};

struct library_descriptor {
  int32_t image_count;
  const struct image_descriptor *images;
  const char *entries_begin, *entries_end;
};

enum requirement { REQUIRES_SHARED_MEMORY = 0x8 };

// Names are copied, since a library may be closed while another thread loads it onto a device.
struct region {
  const void *id;
  char *name;
  struct library *library;
};

struct variable {
  enum {
    VARIABLE_PLAIN,
    VARIABLE_REFERENCE, // a pointer to a variable that is mapped later, or shared with the host
    VARIABLE_INDIRECT,  // holds the device address of the function at `host`
  } kind;
  void *host;
  size_t size;
  char *name;   // in the form of a map item's
  char *symbol; // in the image
  void *value;  // of a reference
};

struct library {
  const struct library_descriptor *descriptor;
  struct {
    struct region *items;
    size_t count, capacity;
  } regions;
  struct {
    struct variable *items;
    size_t count, capacity;
  } variables;
  uint32_t requirements;

  // Guarded by the registry's lock.
  struct library *next;
  unsigned owners;
  bool unregistered;
  uint64_t loading; // a bit for each device
  _Atomic(struct image *) images[MAX_DEVICES];
};

failure library_read(const struct library_descriptor *descriptor, struct library **library);
void library_free(struct library *library);

// The first image that the device can run. Otherwise the failure says what the library has.
failure library_choose_image(const struct library *library, const struct plugin *plugin, int index,
                             const struct image_descriptor **image);
bool library_has_image_for(const struct library *library, const struct plugin *plugin);
