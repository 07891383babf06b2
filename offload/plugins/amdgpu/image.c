#include "image.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct amdgpu_image {
  const struct amdgpu_agent *agent;
  struct code_metadata metadata;
  hsa_code_object_reader_t reader; // must outlive the executable
  hsa_executable_t executable;
  bool has_reader, has_executable;
  struct amdgpu_kernel kernels[]; // parallel to metadata.kernels
};

plugin_error amdgpu_image_accepted(const struct amdgpu_agent *agent, const void *bytes,
                                   size_t size) {
  struct code_metadata metadata;
  TRY(amdgpu_metadata_check(bytes, size, &metadata));
  return amdgpu_agent_runs(agent, metadata.target)
             ? NULL
             : plugin_fail("the image is for %s", metadata.target);
}

static plugin_error load_executable(struct amdgpu_image *image, const void *bytes, size_t size) {
  hsa_agent_t agent = image->agent->handle;
  hsa_profile_t profile;
  TRY(CALL_HSA(agent_get_info, agent, HSA_AGENT_INFO_PROFILE, &profile));
  TRY(CALL_HSA(code_object_reader_create_from_memory, bytes, size, &image->reader));
  image->has_reader = true;
  TRY(CALL_HSA(executable_create_alt, profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, NULL,
               &image->executable));
  image->has_executable = true;
  hsa_status_t status =
      hsa.executable_load_agent_code_object(image->executable, agent, image->reader, NULL, NULL);
  plugin_error error = amdgpu_status_error("hsa_executable_load_agent_code_object", status);
  if (status == HSA_STATUS_ERROR_INVALID_CODE_OBJECT && image->metadata.version == 6)
    return plugin_fail("%s (code objects of version 6 need ROCm 6.3 or later: for an older one, "
                       "build with -mcode-object-version=5)",
                       error);
  return error ? error : CALL_HSA(executable_freeze, image->executable, NULL);
}

plugin_error amdgpu_image_load(const struct amdgpu_agent *agent, const void *bytes, size_t size,
                               struct amdgpu_image **loaded) {
  struct code_metadata metadata;
  TRY(amdgpu_metadata_read(bytes, size, &metadata));
  struct amdgpu_image *image =
      calloc(1, sizeof *image + metadata.kernel_count * sizeof *image->kernels);
  if (!image) {
    amdgpu_metadata_free(&metadata);
    return plugin_fail("out of host memory");
  }
  image->agent = agent;
  image->metadata = metadata;
  for (size_t index = 0; index < metadata.kernel_count; index++)
    image->kernels[index].metadata = &metadata.kernels[index];
  plugin_error error = load_executable(image, bytes, size);
  if (error)
    amdgpu_image_unload(image, true);
  else
    *loaded = image;
  return error;
}

void amdgpu_image_unload(struct amdgpu_image *image, bool is_idle) {
  if (is_idle && image->has_executable)
    (void)hsa.executable_destroy(image->executable);
  if (is_idle && image->has_reader)
    (void)hsa.code_object_reader_destroy(image->reader);
  amdgpu_metadata_free(&image->metadata);
  free(image);
}

static plugin_error symbol_address(const struct amdgpu_image *image, const char *name,
                                   hsa_symbol_kind_t wanted, uint64_t *address) {
  hsa_executable_symbol_t symbol;
  hsa_symbol_kind_t kind;
  TRY(CALL_HSA(executable_get_symbol_by_name, image->executable, name, &image->agent->handle,
               &symbol));
  TRY(CALL_HSA(executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind));
  if (kind != wanted)
    return plugin_fail("the symbol %s is of the wrong kind", name);
  return CALL_HSA(executable_symbol_get_info, symbol,
                  kind == HSA_SYMBOL_KIND_KERNEL ? HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT
                                                 : HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS,
                  address);
}

void *amdgpu_image_find_global(const struct amdgpu_image *image, const char *name) {
  uint64_t address = 0;
  return symbol_address(image, name, HSA_SYMBOL_KIND_VARIABLE, &address) ? NULL : (void *)address;
}

plugin_error amdgpu_image_find_kernel(struct amdgpu_image *image, const char *name,
                                      struct amdgpu_kernel **kernel,
                                      struct kernel_properties *properties) {
  *kernel = NULL;
  const struct kernel_metadata *metadata = amdgpu_metadata_find(&image->metadata, name);
  if (!metadata)
    return NULL;
  if (metadata->has_odd_arguments)
    return plugin_fail("the kernel's arguments are not eight bytes each");
  // Clang compiles the device runtime's own functions for the GPU's usual size regardless.
  if (metadata->wave_size != image->agent->properties.warp_size)
    return plugin_fail(
        "the kernel has waves of %u lanes, and OpenMP on this GPU works only with %u: "
        "build it without -mwavefrontsize64",
        metadata->wave_size, image->agent->properties.warp_size);
  char *descriptor_name;
  if (asprintf(&descriptor_name, "%s.kd", name) < 0)
    return plugin_fail("out of host memory");
  uint64_t object = 0;
  plugin_error error = symbol_address(image, descriptor_name, HSA_SYMBOL_KIND_KERNEL, &object);
  free(descriptor_name);
  TRY(error);

  *kernel = &image->kernels[metadata - image->metadata.kernels];
  // Threads that look the kernel up at once store the same value.
  atomic_store_explicit(&(*kernel)->object, object, memory_order_relaxed);
  uint32_t agent_limit = image->agent->properties.max_threads;
  *properties = (struct kernel_properties){
      .max_threads = metadata->max_threads < agent_limit ? metadata->max_threads : agent_limit,
      .registers = metadata->vector_registers,
      .static_shared_bytes = metadata->group_bytes,
      .local_bytes = metadata->private_bytes,
  };
  return NULL;
}
