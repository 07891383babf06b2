// Interop objects, and the routines that ask about them.
#include "abi/interop.h"

#include "abi/export.h"
#include "device/foreign.h"
#include "device/privacy.h"
#include "program/discovery.h"

#include <omp.h>
#include <stdlib.h>

enum { PROPERTY_COUNT = -omp_ipr_first };

struct interop {
  struct device *device;
  struct foreign_queue queue; // has a handle only for targetsync
};

struct interop *interop_create(const char *location, struct device *device, bool with_queue) {
  struct interop made = {.device = device};
  privacy_end();
  failure failed = discovery_open(device);
  if (!failed && with_queue && device->plugin->is_asynchronous)
    failed = foreign_queue_open(&made.queue, device);
  if (!failed)
    return host_duplicate(&made, sizeof made);
  tomte_link_error(location, "cannot make an interop object: %s", failed);
  return NULL;
}

void interop_use(const char *location, struct interop *object) {
  failure failed = object && object->queue.handle ? foreign_queue_drain(&object->queue) : NULL;
  if (failed)
    tomte_link_error(location, "the work of an interop object failed: %s", failed);
}

void interop_destroy(const char *location, struct interop *object) {
  interop_use(location, object);
  if (object && object->queue.handle)
    object->device->plugin->destroy_queue(object->queue.handle);
  free(object);
}

// A property's type is given as the code for asking with the wrong routine. Indexed by -1 - id.
static const struct property {
  const char *name, *type_name;
  omp_interop_rc_t type;
} properties[PROPERTY_COUNT] = {
    {"fr_id", "omp_interop_fr_t", omp_irc_type_int},
    {"fr_name", "const char *", omp_irc_type_str},
    {"vendor", "int", omp_irc_type_int},
    {"vendor_name", "const char *", omp_irc_type_str},
    {"device_num", "int", omp_irc_type_int},
    {"platform", "void *", omp_irc_type_ptr},
    {"device", "void *", omp_irc_type_ptr},
    {"device_context", "void *", omp_irc_type_ptr},
    {"targetsync", "void *", omp_irc_type_ptr},
};

static const struct property *property_of(omp_interop_property_t id) {
  return id >= omp_ipr_first && id < 0 ? &properties[-1 - id] : NULL;
}

// False if the object has no such value.
static bool read_property(const struct interop *interop, omp_interop_property_t id,
                          intptr_t *value) {
  const struct device *device = interop->device;
  const struct plugin *plugin = device->plugin;
  void *native_device = NULL;
  void *context = NULL;
  if (plugin->native_handles)
    plugin->native_handles(device->handle, &native_device, &context);
  void *queue = interop->queue.handle && plugin->native_queue
                    ? plugin->native_queue(interop->queue.handle)
                    : NULL;
  const intptr_t values[PROPERTY_COUNT] = {
      plugin->foreign_runtime, (intptr_t)plugin->foreign_runtime_name,
      plugin->vendor,          (intptr_t)plugin->vendor_name,
      device->number,          0,
      (intptr_t)native_device, (intptr_t)context,
      (intptr_t)queue};
  *value = values[-1 - id];
  // CUDA's first device has the handle 0.
  return *value || id == omp_ipr_vendor || id == omp_ipr_device_num ||
         (id == omp_ipr_device && plugin->native_handles);
}

static intptr_t get(omp_interop_t interop, omp_interop_property_t id, omp_interop_rc_t type,
                    int *code) {
  const struct property *property = property_of(id);
  intptr_t value = 0;
  omp_interop_rc_t result = omp_irc_success;
  if (!interop)
    result = omp_irc_empty;
  else if (!property)
    result = omp_irc_out_of_range;
  else if (property->type != type)
    result = property->type;
  else if (!read_property((const struct interop *)interop, id, &value))
    result = omp_irc_no_value;
  if (code)
    *code = result;
  return value;
}

// clang's omp.h and gcc's give the code different types, of one size.
#ifdef __clang__
typedef int return_code;
#else
typedef omp_interop_rc_t return_code;
#endif

EXPORT omp_intptr_t omp_get_interop_int(omp_interop_t interop, omp_interop_property_t property_id,
                                        return_code *ret_code) {
  return get(interop, property_id, omp_irc_type_int, (int *)ret_code);
}

EXPORT void *omp_get_interop_ptr(omp_interop_t interop, omp_interop_property_t property_id,
                                 return_code *ret_code) {
  return (void *)get(interop, property_id, omp_irc_type_ptr, (int *)ret_code);
}

EXPORT const char *omp_get_interop_str(omp_interop_t interop, omp_interop_property_t property_id,
                                       return_code *ret_code) {
  return (const char *)get(interop, property_id, omp_irc_type_str, (int *)ret_code);
}

// There are none beyond the specification's.
EXPORT int omp_get_num_interop_properties(omp_interop_t interop) {
  (void)interop;
  return 0;
}

EXPORT const char *omp_get_interop_name(omp_interop_t interop, omp_interop_property_t property_id) {
  (void)interop;
  return property_of(property_id) ? property_of(property_id)->name : NULL;
}

EXPORT const char *omp_get_interop_type_desc(omp_interop_t interop,
                                             omp_interop_property_t property_id) {
  return interop && property_of(property_id) ? property_of(property_id)->type_name : NULL;
}

EXPORT const char *omp_get_interop_rc_desc(omp_interop_t interop, omp_interop_rc_t ret_code) {
  static const char *const texts[] = {"the object has no value for this property",
                                      "success",
                                      "the object is omp_interop_none",
                                      "there is no such property",
                                      "the property is an integer; use omp_get_interop_int",
                                      "the property is a pointer; use omp_get_interop_ptr",
                                      "the property is a string; use omp_get_interop_str",
                                      "another error"};
  (void)interop;
  bool known = ret_code >= omp_irc_other && ret_code <= omp_irc_no_value;
  return known ? texts[omp_irc_no_value - ret_code] : NULL;
}
