#include "abi/clang/device_runtime.h"

#include "abi/clang/environment.h"
#include "abi/clang/release.h"
#include "device_abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Flang's kernels with no loop have this bit in their mode.
enum { KERNEL_MODE_NO_LOOP = 4 };

// An image's front_end_data. It comes from one pass over the symbols, since a search for each
// kernel would take time that grows with the square of the program.
struct kernel_index {
  bool has_our_runtime, takes_any_team_size;
  size_t count;
  struct elf_symbol environments[]; // sorted by name
};

struct survey {
  LIST(struct elf_symbol) environments;
  bool has_our_runtime, has_sized_regions;
  const char *libc_client; // the symbol's name, or NULL
};

static bool ends_with(const char *text, const char *ending) {
  size_t length = strlen(text);
  return length >= strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

static bool note_symbol(const struct elf_symbol *symbol, void *argument) {
  struct survey *survey = argument;
  if (ends_with(symbol->name, KERNEL_ENVIRONMENT_SUFFIX))
    *APPEND(&survey->environments) = *symbol;
  else if (strcmp(symbol->name, DEVICE_ENVIRONMENT_SYMBOL) == 0)
    survey->has_our_runtime = symbol->size > offsetof(struct device_environment, heap);
  else if (strcmp(symbol->name, SIZED_REGIONS_SYMBOL) == 0)
    survey->has_sized_regions = true;
  else if (strcmp(symbol->name, "__llvm_libc_rpc_client") == 0 ||
           strcmp(symbol->name, "__llvm_rpc_client") == 0)
    survey->libc_client = symbol->name;
  return true;
}

static int compare_names(const void *left, const void *right) {
  return strcmp(((const struct elf_symbol *)left)->name, ((const struct elf_symbol *)right)->name);
}

static struct kernel_index *make_index(const struct survey *survey, const struct elf_image *elf) {
  size_t count = survey->environments.count;
  struct kernel_index *index = host_allocate(sizeof *index + count * sizeof *index->environments);
  index->has_our_runtime = survey->has_our_runtime;
  // A stripped AMD image would lack the symbol in any case.
  index->takes_any_team_size =
      survey->has_our_runtime && !survey->has_sized_regions && elf->header.e_machine == EM_CUDA;
  index->count = count;
  if (count)
    memcpy(index->environments, survey->environments.items, count * sizeof *index->environments);
  qsort(index->environments, count, sizeof *index->environments, compare_names);
  return index;
}

// From release 20 on LLVM's runtime defines the client in every image. Only a cubin shows whether
// any code uses it.
static bool may_use_libc_client(const struct survey *survey, const struct elf_image *elf) {
  return survey->libc_client &&
         (elf->header.e_machine != EM_CUDA || elf_has_relocation_for(elf, survey->libc_client));
}

failure device_runtime_prepare(struct image *image) {
  if (image->device->plugin->runs_host_code)
    return NULL;
  struct elf_image elf;
  (void)elf_open(&elf, image->bytes, image->size);
  struct survey survey = {0};
  elf_visit_symbols(&elf, note_symbol, &survey);
  image->front_end_data = make_index(&survey, &elf);
  free(survey.environments.items);
  // The code that uses it may never run, so this is no error.
  if (may_use_libc_client(&survey, &elf))
    tomte_link_warn(NULL,
                    "the code for device %d uses LLVM's C library for GPUs, whose host server "
                    "Tomte lacks: a kernel that does input, output or allocation through it will "
                    "hang or fault; link it with Tomte's clang configuration file and without -lc",
                    image->device->number);
  return environment_write(image, &elf);
}

static const struct elf_symbol *find_environment(const struct kernel_index *index,
                                                 const char *kernel) {
  size_t size = strlen(kernel) + sizeof KERNEL_ENVIRONMENT_SUFFIX;
  char *name = host_allocate(size);
  (void)snprintf(name, size, "%s" KERNEL_ENVIRONMENT_SUFFIX, kernel);
  const struct elf_symbol *symbol = bsearch(&(struct elf_symbol){.name = name}, index->environments,
                                            index->count, sizeof *symbol, compare_names);
  free(name);
  return symbol;
}

static enum kernel_style style_of(uint8_t mode) {
  if (mode & KERNEL_MODE_NO_LOOP)
    return STYLE_NO_LOOP;
  if (mode == KERNEL_MODE_TURNED_SPMD)
    return STYLE_TURNED_SPMD;
  return mode == KERNEL_MODE_GENERIC ? STYLE_GENERIC : STYLE_SPMD;
}

static uint32_t or_zero(int32_t bound) { return bound > 0 ? bound : 0; }

// Neither host code nor an ompx_bare kernel has an environment.
failure device_runtime_describe_kernel(const struct image *image, const char *name,
                                       struct kernel_traits *traits) {
  const struct kernel_index *index = image->front_end_data;
  const struct elf_symbol *symbol = index ? find_environment(index, name) : NULL;
  *traits = (struct kernel_traits){.style = STYLE_BARE};
  if (!symbol)
    return NULL;
  size_t size = release_of_library(image->library)->kernel_environment_size;
  if (symbol->size != size || !symbol->contents)
    return fail("its environment has %zu bytes where %zu were expected; " USE_KNOWN_RELEASE,
                symbol->size, size);
  struct kernel_environment environment = {0};
  memcpy(&environment, symbol->contents,
         size == sizeof environment ? size : offsetof(struct kernel_environment, reduction_length));
  *traits = (struct kernel_traits){.style = style_of(environment.mode),
                                   .max_threads = or_zero(environment.max_threads),
                                   .max_teams = or_zero(environment.max_teams),
                                   .slot_bytes = or_zero(environment.reduction_size),
                                   .least_slots = or_zero(environment.reduction_length),
                                   .takes_any_team_size =
                                       index->takes_any_team_size &&
                                       environment.takes_any_share != ANY_SHARE_BUT_TELLS_TEAM_SIZE,
                                   .takes_any_share = environment.takes_any_share};
  const struct device *device = image->device;
  traits->announcement_pointer =
      device->plugin->find_global(device->handle, image->handle, LATEST_KERNEL_SYMBOL);
  if (traits->announcement_pointer)
    traits->identity = device->plugin->find_global(device->handle, image->handle, symbol->name);
  return NULL;
}

// Kernels with either runtime may share a scratch block, so its header has a record for each.
struct scratch_header {
  struct launch_environment usual;
  struct llvm_23_launch_environment llvm_23;
};

void device_runtime_write_scratch_header(void *header, void *slots) {
  const struct scratch_header records = {.usual.reduction_slots = slots,
                                         .llvm_23.reduction_slots = slots};
  _Static_assert(sizeof records <= SCRATCH_HEADER_BYTES, "the slots come after it");
  memcpy(header, &records, sizeof records);
}

void *device_runtime_launch_environment_23(const struct image *image, char *header) {
  const struct kernel_index *index = image->front_end_data;
  return header + (index->has_our_runtime ? 0 : offsetof(struct scratch_header, llvm_23));
}
