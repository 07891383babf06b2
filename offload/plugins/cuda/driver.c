#include "cuda/driver.h"

#include "exit_order.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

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

static void *load(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library)
    postpone_exit_handlers(library);
  return library;
}

void driver_preload(void) {
  if (!load())
    (void)dlerror(); // not the program's to see
}

// The library's own static destructors come after the program's destructor functions only if it is
// loaded before the program starts. Only machines with NVIDIA's driver pay for that.
__attribute__((constructor)) static void preload_where_useful(void) {
  int kept = errno;
  if (access("/dev/nvidiactl", R_OK | W_OK) == 0)
    driver_preload();
  errno = kept;
}

plugin_error driver_start(void) {
  void *library = load();
  if (!library)
    return plugin_fail("%s", dlerror());
  DRIVER_FUNCTIONS(FIND)
  return CUDA(cuInit, 0);
}
