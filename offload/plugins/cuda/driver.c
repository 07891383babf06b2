#include "cuda/driver.h"

#include "driver_library.h"

#include <dlfcn.h>

struct driver driver;

plugin_error driver_error(const char *call, CUresult result) {
  // The driver can then no longer name its own errors.
  if (result == CUDA_ERROR_DEINITIALIZED)
    return plugin_fail("%s gave CUDA_ERROR_DEINITIALIZED (the driver has shut down)", call);
  if (result == CUDA_ERROR_NOT_INITIALIZED)
    return plugin_fail("%s gave CUDA_ERROR_NOT_INITIALIZED (a driver that was started before fork "
                       "does not work in the child)",
                       call);
  const char *name = NULL;
  const char *text = NULL;
  driver.cuGetErrorName(result, &name);
  driver.cuGetErrorString(result, &text);
  if (!name || !text)
    return plugin_fail("%s gave error %d", call, result);
  return plugin_fail("%s gave %s (%s)", call, name, text);
}

#define TEXT_OF(name) #name
#define FIND(name)                                                                                 \
  if (!(driver.name = dlsym(library, TEXT_OF(name))))                                              \
    return plugin_fail("the CUDA driver is too old: it lacks " TEXT_OF(name));

#define LIBRARY_NAME "libcuda.so.1"

void driver_preload(void) { driver_library_preload(LIBRARY_NAME, NULL); }

__attribute__((constructor)) static void preload_at_start(void) {
  driver_library_preload(LIBRARY_NAME, "/dev/nvidiactl");
}

plugin_error driver_start(void) {
  void *library = driver_library_open(LIBRARY_NAME);
  if (!library)
    return plugin_fail("%s", dlerror());
  DRIVER_FUNCTIONS(FIND)
  return CUDA(cuInit, 0);
}
