// Requests to use host memory in place may overlap in any way: the driver never sees a byte twice,
// a byte stays registered while some request holds it, and nothing is left in the end.
#include "check.h"
#include "device/registration.h"

#include <string.h>

enum { BYTES = 64, PROGRAMS_OWN = 56, REQUESTS = 6 };

static char memory[BYTES];
static size_t length_from[BYTES];
static bool is_registered[BYTES];
static unsigned seed;

static plugin_error pin(struct plugin_device *device, void *address, size_t size) {
  (void)device;
  size_t begin = (char *)address - memory;
  if (rand_r(&seed) % 8 == 0)
    return "refused";
  CHECK(size && !memchr(is_registered + begin, true, size));
  memset(is_registered + begin, true, length_from[begin] = size);
  return NULL;
}

static void unpin(struct plugin_device *device, void *address) {
  (void)device;
  size_t begin = (char *)address - memory;
  CHECK(length_from[begin]);
  memset(is_registered + begin, false, length_from[begin]);
  length_from[begin] = 0;
}

static bool is_pinned(struct plugin_device *device, const void *address, size_t size) {
  (void)device;
  size_t begin = (const char *)address - memory;
  return begin >= PROGRAMS_OWN || length_from[begin] >= size;
}

int main(void) {
  struct device device = {.plugin =
                              &(struct plugin){.pin = pin, .unpin = unpin, .is_pinned = is_pinned},
                          .properties.reads_registered_memory = true};
  struct {
    struct registration *registration;
    size_t begin, size;
  } held[REQUESTS] = {0};
  for (int step = 0; step < 20000; step++) {
    __typeof__(*held) *request = &held[rand_r(&seed) % REQUESTS];
    registration_release(request->registration);
    request->begin = rand_r(&seed) % PROGRAMS_OWN;
    request->size = 1 + rand_r(&seed) % (PROGRAMS_OWN - request->begin);
    failure failed =
        registration_take(&device, memory + request->begin, request->size, &request->registration);
    CHECK(!failed != !request->registration);
    for (int index = 0; index < REQUESTS; index++)
      CHECK(!held[index].registration ||
            !memchr(is_registered + held[index].begin, false, held[index].size));
  }
  for (int index = 0; index < REQUESTS; index++)
    registration_release(held[index].registration);
  CHECK(!memchr(is_registered, true, BYTES));

  struct registration *registration;
  CHECK(!registration_take(&device, memory + PROGRAMS_OWN, 4, &registration) && !registration);
  device.properties.reads_registered_memory = false;
  CHECK(strstr(registration_take(&device, memory, 4, &registration), "cannot use registered"));
}
