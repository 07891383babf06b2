#include "cuda/driver.h"

#include <dlfcn.h>

struct driver driver;

plugin_error driver_error(const char *call, CUresult result) {
  // The driver can then no longer name its own errors.
  if (result == CUDA_ERROR_DEINITIALIZED)
    return plugin_fail("%s gave CUDA_ERROR_DEINITIALIZED (the driver has shut down, as it does "
                       "before destructor functions run; offload from an atexit handler instead)",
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

plugin_error driver_open(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return plugin_fail("%s", dlerror());
  DRIVER_FUNCTIONS(FIND)
  return CUDA(cuInit, 0);
}
