#include "device/device.h"

static struct device *devices[MAX_DEVICES];
static atomic_int published;

// Pairs with the release in device_publish.
int device_count(void) { return atomic_load_explicit(&published, memory_order_acquire); }

struct device *device_at(int number) { return devices[number]; }

void device_publish(struct device *device) {
  devices[device->number] = device;
  atomic_store_explicit(&published, device->number + 1, memory_order_release);
}

const struct device *device_inspect(const struct inspector *inspector, int number) {
  return number < INSPECT_VARIABLE(inspector, published)
             ? INSPECT_VARIABLE(inspector, devices[number])
             : NULL;
}
