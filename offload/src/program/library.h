// A program or shared library that holds offloaded code, as its front end has decoded it.
#pragma once

#include "device/device.h"

// Its code for one kind of device. The bytes are the program's, and go with the library.
struct device_code {
  const char *bytes;
  size_t size;
  uint16_t machine; // as in a plugin's elf_machine
};

enum requirement { REQUIRES_SHARED_MEMORY = 1 };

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
    VARIABLE_INDIRECT,  // holds the device address of the function or vtable at `host`
  } kind;
  void *host;
  size_t size;
  char *name;         // in the form of a map item's
  char *symbol;       // in the image
  void *value;        // of a reference
  size_t linked_size; // of what a reference from gcc refers to
};

struct library {
  const struct front_end *front_end;
  const void *key; // names it as it is unregistered, and is an address within its file
  LIST(struct device_code) codes;
  char *made_code;           // the bytes of one of them, if the front end has allocated those
  const char *unusable_code; // why it has code that no plugin is offered, or NULL
  LIST(struct region) regions;
  LIST(struct variable) variables;
  LIST(void *) indirect_functions; // gcc's, in the order of the image's table
  bool is_program;                 // and not a shared library
  bool is_unregistered_late;       // at exit, perhaps after the driver has shut down
  uint32_t requirements;           // enum requirement

  // Guarded by the registry's lock.
  struct library *next;
  unsigned owners;
  bool unregistered;
  uint64_t loading; // a bit for each device
  _Atomic(struct image *) images[MAX_DEVICES];
};

// For front ends. Names are copied.
struct library *library_create(const struct front_end *front_end, const void *key);
void library_add_region(struct library *library, const void *id, const char *name);
// It is a VARIABLE_PLAIN, and valid until the next is added.
struct variable *library_add_variable(struct library *library, void *host, size_t size,
                                      const char *symbol);
void library_free(struct library *library);

// The first image that the device can run. Otherwise the failure says what the library has.
failure library_choose_image(const struct library *library, const struct plugin *plugin, int index,
                             const struct device_code **code);
bool library_has_image_for(const struct library *library, const struct plugin *plugin);
