#include "os/gcc_images.h"

#include "base/compiler.h"
#include "os/loaded_objects.h"
#include "os/offload_library.h"

#include <string.h>

static const struct gcc_front_end *_Atomic front_end;
// How many objects the process had ever loaded at the latest search.
static _Atomic unsigned long long searched_at;

const struct gcc_front_end *gcc_images_front_end(void) {
  return atomic_load_explicit(&front_end, memory_order_acquire);
}

static const char *load(bool is_early) {
  void *found = NULL;
  const char *reason = offload_library_load("tomte_link_gcc_front_end", &found);
  if (reason)
    return reason;
  if (is_early)
    ((const struct gcc_front_end *)found)->expect_image();
  atomic_store_explicit(&front_end, found, memory_order_release);
  return NULL;
}

const char *gcc_images_load_front_end(void) { return gcc_images_front_end() ? NULL : load(false); }

static bool is_registration(const char *name, UNUSED const void *address, UNUSED void *argument) {
  return strcmp(name, "GOMP_offload_register_ver") == 0;
}

static bool registers_image(const loaded_object *object, UNUSED void *argument) {
  return loaded_object_visit_imports(object, is_registration, NULL);
}

// A failure is reported when the image is registered.
void gcc_images_anticipate(void) {
  if (gcc_images_front_end() || loaded_objects_are_being_visited())
    return;
  unsigned long long loads = loaded_objects_first().dlpi_adds;
  if (loads == atomic_load_explicit(&searched_at, memory_order_relaxed))
    return;
  if (loaded_objects_visit(registers_image, NULL))
    (void)load(true);
  atomic_store_explicit(&searched_at, loads, memory_order_relaxed);
}
