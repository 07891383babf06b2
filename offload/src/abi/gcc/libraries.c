#include "abi/gcc/libraries.h"

#include "abi/gcc/nvptx.h"
#include "abi/gcc/process_exit.h"
#include "abi/gcc/variables.h"
#include "base/list.h"
#include "base/loaded_file.h"
#include "host/host.h"
#include "host/resident.h"
#include "program/lifecycle.h"

#include <elf.h>
#include <string.h>

// The high half of the version is that of the tables, and the low half that of the image.
enum { TABLES_OF_GCC_12 = 1, TABLES_OF_GCC_13 = 2, TABLES_OF_GCC_14 = 3, NVIDIA_IMAGE_VERSION = 1 };
enum { TYPE_NVIDIA = 5, TYPE_AMD = 8 };
enum { NEEDS_SHARED_MEMORY = 0x20, NEEDS_REVERSE_OFFLOAD = 0x80, NEEDS_SELF_MAPS = 0x400 };

struct host_variable {
  void *address;
  size_t size; // the top bit means `link`
};

// Its entries correspond to the image's by position.
struct host_table {
  void *const *regions, *const *regions_end;
  const struct host_variable *variables, *variables_end;
  void *const *indirect_functions, *const *indirect_functions_end; // since gcc 14
};

// Since gcc 13 a word of requirements comes first.
struct nvidia_image {
  const struct module {
    const char *text;
    size_t size; // with the final zero
  } *modules;
  uint32_t module_count;
  const char *const *variable_names;
  uint32_t variable_count;
  const struct {
    const char *name;
    uint16_t openacc_sizes[3];
  } *kernels;
  uint32_t kernel_count;
};

// ---- On a GPU ----------------------------------------------------------------------------------

static void add_ptx(struct library *library, const struct nvidia_image *image) {
  library->front_end = &nvptx_front_end;
  const struct module *end = image->modules + image->module_count;
  size_t size = 0;
  for (const struct module *module = image->modules; module < end; module++)
    size += module->size;
  char *next = library->made_code = host_allocate(size);
  for (const struct module *module = image->modules; module < end; module++)
    next = mempcpy(next, module->text, module->size);
  *APPEND(&library->codes) = (struct device_code){library->made_code, size, EM_CUDA};
}

// The device has only a pointer to a `link` variable. The host's copy of that is in our record.
static void refer_to_linked(struct variable *variable) {
  variable->kind = VARIABLE_REFERENCE;
  variable->value = variable->host;
  variable->linked_size = variable->size;
  variable->host = (void *)&variable->value;
  variable->size = sizeof variable->value;
}

// ---- On the host device ------------------------------------------------------------------------

static failure prepare_host_image(struct image *image) {
  (void)image;
  gcc_exit_prepare();
  return NULL;
}

static failure describe_host_kernel(const struct image *image, const char *name,
                                    struct kernel_traits *traits) {
  (void)image, (void)name;
  *traits = (struct kernel_traits){0};
  return NULL;
}

static void pass_as_block(const struct kernel *kernel, struct plugin_launch *launch,
                          void *scratch) {
  (void)kernel;
  (void)scratch;
  launch->passes_block = true;
}

static void add_host_code(struct library *library) {
  static const struct front_end host_front_end = {.prepare_image = prepare_host_image,
                                                  .describe_kernel = describe_host_kernel,
                                                  .add_hidden_arguments = pass_as_block};
  library->front_end = &host_front_end;
  struct resident_image code = {0};
  resident_image_add(&code, "", NULL); // an image has at least one entry
  FOR_EACH(region, &library->regions) { resident_image_add(&code, region->name, region->id); }
  FOR_EACH(variable, &library->variables) {
    resident_image_add(&code, variable->symbol, variable->host);
  }
  library->made_code = code.items;
  *APPEND(&library->codes) = (struct device_code){code.items, code.count, host_plugin.elf_machine};
}

// ---- Registration ------------------------------------------------------------------------------

static void add_variables(struct library *library, const struct host_table *table,
                          const struct nvidia_image *image, bool keeps_links) {
  const size_t link_bit = ~(SIZE_MAX >> 1);
  for (uint32_t index = 0; index < image->variable_count; index++) {
    const struct host_variable *host = &table->variables[index];
    size_t size = host->size & ~link_bit;
    if (size)
      library_add_variable(library, host->address, size, image->variable_names[index])->kind =
          keeps_links && host->size & link_bit ? VARIABLE_REFERENCE : VARIABLE_PLAIN;
  }
  FOR_EACH(variable, &library->variables) {
    if (variable->kind == VARIABLE_REFERENCE)
      refer_to_linked(variable);
  }
}

static bool calls_host_back(const struct nvidia_image *image) {
  return image->module_count && strstr(image->modules[0].text, "GOMP_target_ext");
}

// Returns why the image cannot be used, or NULL.
static const char *add_nvidia_image(struct library *library, unsigned version,
                                    const struct host_table *table, const uint64_t *record) {
  unsigned tables = version >> 16;
  if (tables < TABLES_OF_GCC_12 || tables > TABLES_OF_GCC_14 ||
      (version & 0xffff) != NVIDIA_IMAGE_VERSION)
    return "its GPU code is in a form that Tomte does not know; build it with gcc 12 to 16";
  uint64_t needs = tables >= TABLES_OF_GCC_13 ? *record++ : 0;
  const struct nvidia_image *image = (const void *)record;
  if (needs & NEEDS_REVERSE_OFFLOAD && calls_host_back(image))
    return "its GPU code uses reverse offload, which Tomte does not provide; run it on libgomp";
  if (table->regions_end - table->regions != image->kernel_count ||
      table->variables_end - table->variables != image->variable_count)
    return "its GPU code and its host code disagree on the number of regions or variables";

  bool on_host_device = tomte_link_settings()->gcc_on_host_device;
  library->requirements =
      needs & (NEEDS_SHARED_MEMORY | NEEDS_SELF_MAPS) ? REQUIRES_SHARED_MEMORY : 0;
  for (uint32_t index = 0; index < image->kernel_count; index++)
    library_add_region(library, table->regions[index], image->kernels[index].name);
  add_variables(library, table, image, !on_host_device);
  if (tables >= TABLES_OF_GCC_14)
    for (void *const *next = table->indirect_functions; next < table->indirect_functions_end;
         next++)
      *APPEND(&library->indirect_functions) = *next;
  if (on_host_device)
    add_host_code(library);
  else
    add_ptx(library, image);
  gcc_variables_add(library, on_host_device);
  return NULL;
}

// The ELF machine of the usable images, and that of the empty image which stands in until one is
// registered. Each is 0 if there is no such image.
static _Atomic uint16_t usable_machine, expected_machine;
static const char *_Atomic latest_refusal;

const char *gcc_explain_missing_code(const struct device *device) {
  uint16_t machine = atomic_load_explicit(&usable_machine, memory_order_relaxed)
                         ?: atomic_load_explicit(&expected_machine, memory_order_relaxed);
  if (device->plugin->elf_machine == machine)
    return NULL;
  return atomic_load_explicit(&latest_refusal, memory_order_relaxed)
             ?: "gcc has compiled no code for that device";
}

// A constructor may use a device before gcc's own constructor has registered the image. Devices are
// looked for only once there is code for them, so an empty image stands in.
static void register_empty_image(void) {
  static const char text[] = ".version 6.0\n.target sm_30\n";
  static const struct module module = {text, sizeof text};
  static const struct nvidia_image image = {&module, .module_count = 1};
  struct library *library = library_create(NULL, &image);
  (void)add_nvidia_image(library, TABLES_OF_GCC_12 << 16 | NVIDIA_IMAGE_VERSION,
                         &(struct host_table){0}, (const void *)&image);
  atomic_store_explicit(&expected_machine, library->codes.items[0].machine, memory_order_relaxed);
  lifecycle_register(library);
}

void gcc_expect_image(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_empty_image);
}

// A program that is built for both kinds of GPU registers each image by itself.
void gcc_register_image(unsigned version, const void *host_table, int type, const void *image) {
  struct library *library = library_create(NULL, image);
  library->is_unregistered_late = !loaded_file_of(image).is_program;
  if (type == TYPE_NVIDIA)
    library->unusable_code = add_nvidia_image(library, version, host_table, image);
  else if (type == TYPE_AMD)
    library->unusable_code =
        "gcc's code for AMD GPUs does not run on Tomte; use libgomp, or build it with clang";
  else
    library->unusable_code = "its device code is for a kind of device that Tomte does not know";
  if (library->unusable_code)
    atomic_store_explicit(&latest_refusal, library->unusable_code, memory_order_relaxed);
  else
    atomic_store_explicit(&usable_machine, library->codes.items[0].machine, memory_order_relaxed);
  atomic_store_explicit(&expected_machine, 0, memory_order_relaxed);
  lifecycle_register(library);
}

// The program's own image stays in use, since its destructors may offload.
void gcc_unregister_image(const void *image) {
  if (!loaded_file_of(image).is_program) {
    if (gcc_exit_has_begun())
      return;
    gcc_variables_remove(image);
  }
  lifecycle_unregister(image);
}
