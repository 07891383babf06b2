#include "check/guard.h"

#include "check/faults.h"
#include "check/stale.h"
#include "support/module.h"
#include "support/table.h"
#include "tomte_link.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

static const struct plugin *real;
static struct plugin guarded;
static atomic_bool host_memory_is_promised;

static plugin_error guard_allocate(struct plugin_device *device, enum memory_kind kind, size_t size,
                                   void **address) {
  if (kind == MEMORY_DEVICE && (*address = arena_allocate(size)))
    return NULL;
  plugin_error error = real->allocate(device, kind, size, address);
  if (!error && *address)
    suspects_allow(*address, size);
  return error;
}

static void guard_release(struct plugin_device *device, enum memory_kind kind, void *address) {
  if (arena_contains(address)) {
    const void *written = arena_release(address);
    if (written)
      faults_report_overrun(address, written);
  } else {
    suspects_withdraw(address);
    real->release(device, kind, address);
  }
}

// Searches the names in the image's dynamic symbol table, which say what it calls.
static int find_allocator(struct dl_phdr_info *file, UNUSED size_t size, void *module) {
  static const char *const allocators[] = {"malloc",    "calloc",       "realloc", "aligned_alloc",
                                           "memalign",  "omp_alloc",    "strdup",  "_Znw",
                                           "_FortranA", "__kmpc_alloc", "_Zna"};
  if (file->dlpi_addr != ((const struct module *)module)->bias)
    return false;
  const ElfW(Phdr) *part = file->dlpi_phdr;
  while (part->p_type != PT_DYNAMIC)
    part++;
  ElfW(Addr) names = 0;
  size_t length = 0;
  for (const ElfW(Dyn) *tag = (void *)(file->dlpi_addr + part->p_vaddr); tag->d_tag; tag++) {
    names = tag->d_tag == DT_STRTAB ? tag->d_un.d_ptr : names;
    length = tag->d_tag == DT_STRSZ ? tag->d_un.d_val : length;
  }
  for (size_t index = 0; names && index < COUNT_OF(allocators); index++)
    if (memmem((const void *)names, length, allocators[index], strlen(allocators[index])))
      return true;
  return false;
}

static bool may_allocate(const struct plugin_kernel *kernel) {
  struct module image;
  return module_find((uintptr_t)kernel, &image) && tomte_link_iterate_phdr(find_allocator, &image);
}

// Kernels that share a counter are rehearsed less often, which is harmless.
static _Atomic int64_t *launches_of(const struct plugin_kernel *kernel) {
  enum { COUNTER_BITS = 16 };
  static _Atomic int64_t counters[1 << COUNTER_BITS];
  return &counters[table_hash((struct key){(uintptr_t)kernel, 0, 0}) >> (64 - COUNTER_BITS)];
}

// A rehearsal costs a fork, so it is for a kernel's launches 1, 2, 4, 8 and so on.
static plugin_error guard_launch(struct plugin_queue *queue, const struct plugin_launch *launch) {
  int64_t count = atomic_fetch_add(launches_of(launch->kernel), 1) + 1;
  if (count > 0 && !(count & (count - 1)) && !atomic_load(&host_memory_is_promised)) {
    struct suspects suspects = suspects_find(launch->arguments, launch->argument_count);
    struct verdict verdict =
        suspects.count ? rehearsal_run(real, launch, &suspects) : (struct verdict){0};
    if (verdict.culprit)
      faults_report_host_pointer(&verdict);
    if (verdict.timed_out)
      atomic_store(launches_of(launch->kernel), INT64_MIN);
    free(suspects.items);
    if (may_allocate(launch->kernel))
      suspects_excuse_heap();
  }
  plugin_error error = real->launch(queue, launch);
  stale_on_kernel_end();
  return error;
}

// The library adopts one device at a time.
void guard_on_adopt(const struct plugin **plugin, bool shares_host_memory) {
  faults_catch();
  if (!(*plugin)->runs_host_code || (*plugin)->is_asynchronous || shares_host_memory)
    return;
  if (!real) {
    guarded = *(real = *plugin);
    guarded.allocate = guard_allocate;
    guarded.release = guard_release;
    guarded.launch = guard_launch;
    guarded.isolates_items = true;
  }
  *plugin = &guarded;
}

void guard_on_asked_for_access(void) { atomic_store(&host_memory_is_promised, true); }
