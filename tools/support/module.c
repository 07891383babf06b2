#include "support/module.h"

#include "support/basics.h"
#include "tomte_link.h"

#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

// The command has no runtime, and a tool may have been loaded by another.
#pragma weak tomte_link_iterate_phdr

static char program_path[PATH_MAX];

static void find_program(void) {
  if (readlink("/proc/self/exe", program_path, sizeof program_path - 1) < 0)
    strcpy(program_path, "program");
}

struct search {
  uintptr_t address;
  struct module *module;
};

static int try_file(struct dl_phdr_info *file, UNUSED size_t size, void *argument) {
  struct search *search = argument;
  struct module module = {*file->dlpi_name ? file->dlpi_name : program_path, file->dlpi_addr, 0, 0};
  // Loadable segments come in the order of their addresses.
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum; part++)
    if (part->p_type == PT_LOAD) {
      if (!module.end)
        module.begin = module.bias + part->p_vaddr;
      module.end = module.bias + part->p_vaddr + part->p_memsz;
    }
  if (!module_contains(&module, search->address))
    return false;
  *search->module = module;
  return true;
}

// Not dladdr: it waits for any dlopen, whose constructors may be waiting for this thread.
bool module_find(uintptr_t address, struct module *module) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_program);
  struct search search = {address, module};
  return tomte_link_iterate_phdr ? tomte_link_iterate_phdr(try_file, &search)
                                 : dl_iterate_phdr(try_file, &search);
}

bool module_is_runtime(const struct module *module) {
  static const char *const names[] = {"libomp.", "libomptarget.", "libgomp.", "libiomp5.",
                                      "libtomte-"};
  for (size_t index = 0; index < COUNT_OF(names); index++)
    if (after_prefix(basename(module->path), names[index]))
      return true;
  return false;
}

bool module_is_device_image(const struct module *module) {
  return after_prefix(module->path, "/proc/") != NULL;
}
