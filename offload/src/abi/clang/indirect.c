// From release 23 on, device code looks up a function pointer or a vtable before it calls through
// it. GPUs have this function in their runtime, and this one is for the host device.
#include "abi/export.h"
#include "host/region.h"
#include "program/image.h"

EXPORT void *__llvm_omp_indirect_call_lookup(void *host) {
  const struct image *image = host_region_context();
  return image ? image_translate_function(image, host) : host;
}
