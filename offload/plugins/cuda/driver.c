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
  if (!(driver.name = dlsym(handle, TEXT_OF(name))))                                               \
    return plugin_fail("the CUDA driver is older than that of CUDA 12.0: %s", dlerror());

static plugin_error find_functions(void *handle) {
  DRIVER_FUNCTIONS(FIND)
  return NULL;
}

static struct driver_library library = {
    .name = "libcuda.so.1", .find_functions = find_functions, .lock = PTHREAD_MUTEX_INITIALIZER};

__attribute__((constructor)) static void preload(void) {
  driver_library_preload(&library, "/dev/nvidiactl");
}

void driver_expect_use(void) { driver_library_expect_use(&library); }

static plugin_error initialize(void) { return CUDA(cuInit, 0); }

plugin_error driver_start(void) { return driver_library_start(&library, initialize); }
