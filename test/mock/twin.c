#include "twin.h"

#include "common.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <ffi.h>
#include <gelf.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct bytes {
  const char *start;
  size_t size;
};

static struct bytes offloading_section(Elf *elf) {
  size_t names;
  GElf_Shdr header;
  if (elf && elf_getshdrstrndx(elf, &names) == 0)
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
      if (strcmp(elf_strptr(elf, names, gelf_getshdr(section, &header)->sh_name),
                 ".llvm.offloading") == 0)
        return (struct bytes){elf_rawdata(section, NULL)->d_buf, header.sh_size};
  return (struct bytes){"", 0};
}

// The section holds each image behind a header of its own. An image says where it ends.
static struct bytes host_image_in(struct bytes section) {
  const char *end = section.start + section.size;
  for (const char *at = section.start; (at = memmem(at, end - at, ELFMAG, SELFMAG)); at++) {
    Elf64_Ehdr header = {0};
    memcpy(&header, at, (size_t)(end - at) < sizeof header ? 0 : sizeof header);
    if (header.e_machine == EM_X86_64)
      return (struct bytes){at, header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr)};
  }
  return (struct bytes){NULL, 0};
}

struct search {
  struct bytes code_object;
  int copy; // a file that holds the twin, or -1
};

static int copy_twin_if_here(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  int file = open(object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe", O_RDONLY);
  if (file < 0)
    return false;
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  struct bytes section = offloading_section(elf);
  struct bytes twin = host_image_in(section);
  if (twin.start &&
      memmem(section.start, section.size, search->code_object.start, search->code_object.size)) {
    search->copy = memfd_create("twin", MFD_CLOEXEC);
    REQUIRE(write(search->copy, twin.start, twin.size) == (ssize_t)twin.size, "cannot copy a twin");
  }
  elf_end(elf);
  close(file);
  return search->copy >= 0;
}

// The copy stays open: the loader would take a second file of the same path for the first.
// Under /proc/self a debugger would find a pipe of its own, and hang.
static void *open_beside(struct bytes code_object) {
  struct search search = {code_object, -1};
  if (!dl_iterate_phdr(copy_twin_if_here, &search))
    return NULL;
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), search.copy);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  REQUIRE(library, "cannot load a twin: %s", dlerror());
  return library;
}

struct twin twin_load(uint32_t agents, const void *code_object, size_t size) {
  pthread_mutex_unlock(&mock_lock);
  struct twin twin = {open_beside((struct bytes){code_object, size}), NULL};
  struct link_map *map;
  struct dl_find_object extent;
  bool is_loaded = twin.library && dlinfo(twin.library, RTLD_DI_LINKMAP, (void *)&map) == 0 &&
                   _dl_find_object(map->l_ld, &extent) == 0;
  pthread_mutex_lock(&mock_lock);
  if (is_loaded)
    twin.memory = block_adopt(agents, extent.dlfo_map_start,
                              (char *)extent.dlfo_map_end - (char *)extent.dlfo_map_start);
  return twin;
}

void twin_unload(struct twin *twin) {
  if (twin->memory)
    block_free(twin->memory);
}

void *twin_find(const struct twin *twin, const char *name) {
  char *address = twin->library ? dlsym(twin->library, name) : NULL;
  return address && block_at(address) == twin->memory ? address : NULL;
}

struct call {
  void *kernel;
  const uint64_t *arguments;
  unsigned count;
};

static void make_call(void *argument) {
  const struct call *call = argument;
  ffi_type *types[call->count + 1];
  void *values[call->count + 1];
  for (unsigned index = 0; index < call->count; index++) {
    types[index] = &ffi_type_uint64;
    values[index] = (void *)&call->arguments[index];
  }
  ffi_cif signature;
  REQUIRE(ffi_prep_cif(&signature, FFI_DEFAULT_ABI, call->count, &ffi_type_void, types) == FFI_OK,
          "cannot call a kernel with %u arguments", call->count);
  ffi_call(&signature, FFI_FN(call->kernel), NULL, values);
}

// Present in every program that has a twin, since it links libomp.
__attribute__((weak, visibility("default"))) void
tomte_link_run_region(void (*region)(void *), void *argument, int device, int thread_limit);

void twin_run(void *kernel, int device, const uint64_t *arguments, unsigned count) {
  tomte_link_run_region(make_call, &(struct call){kernel, arguments, count}, device, 0);
}
