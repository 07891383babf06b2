#include "library.h"

#include "driver_library.h"

#include <dlfcn.h>

struct hsa_functions hsa;

static plugin_error find_functions(void *handle) {
  static const struct {
    const char *name;
    void *slot;
  } functions[] = {
#define ENTRY(name) {"hsa_" #name, &hsa.name},
      HSA_FUNCTIONS(ENTRY)
#undef ENTRY
  };
  for (size_t index = 0; index < sizeof functions / sizeof *functions; index++)
    if (!(*(void **)functions[index].slot = dlsym(handle, functions[index].name)))
      return plugin_fail("%s", dlerror());
  return NULL;
}

static struct driver_library library = {.name = "libhsa-runtime64.so.1",
                                        .find_functions = find_functions,
                                        .registers_handlers_later = true,
                                        .lock = PTHREAD_MUTEX_INITIALIZER};

__attribute__((constructor)) static void preload(void) {
  driver_library_preload(&library, "/dev/kfd");
}

void amdgpu_library_expect_use(void) { driver_library_expect_use(&library); }

static plugin_error initialize(void) {
  // Even hsa_status_string may not be called unless this succeeds.
  hsa_status_t status = hsa.init();
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
    return plugin_fail("hsa_init: out of resources, which usually means that there is no AMD GPU "
                       "or no access to /dev/kfd");
  return status == HSA_STATUS_SUCCESS ? NULL : plugin_fail("hsa_init: status %#x", status);
}

plugin_error amdgpu_library_open(void) { return driver_library_start(&library, initialize); }

plugin_error amdgpu_status_error(const char *what, hsa_status_t status) {
  if (status == HSA_STATUS_SUCCESS)
    return NULL;
  const char *text;
  if (hsa.status_string(status, &text) != HSA_STATUS_SUCCESS)
    return plugin_fail("%s: status %#x", what, status);
  return plugin_fail("%s: %s", what, text);
}
