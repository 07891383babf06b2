#include "check/frees.h"

#include "check/caller.h"
#include "check/finding.h"
#include "check/remarks.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

static struct place here(void) { return (struct place){.code = caller_of_runtime()}; }

static void add(struct block block) {
  if (!block.address)
    return;
  block.made = here();
  blocks_add(block);
  remarks_add(REMARK_ALLOCATION, block.made);
}

void frees_on_target_allocated(const char *routine, const void *address, size_t size, int device) {
  add((struct block){BLOCK_OF_DEVICE, (uintptr_t)address, size, device, .name = routine});
}

void frees_on_allocated(const void *address, size_t size, uintptr_t asked, uintptr_t used) {
  add((struct block){BLOCK_OF_ALLOCATOR, (uintptr_t)address, size, -1, "omp_alloc",
                     .allocators = {asked, used}});
}

static _Noreturn void report(const char *routine, const struct block *block, const char *problem) {
  finding_begin("%s", problem);
  finding_add_at(place_source(here()), "%s is called", routine);
  if (block)
    block_add_history(block);
  finding_end();
}

static _Noreturn void report_mismatch(const char *routine, const struct block *block) {
  report(routine, block,
         finding_phrase("a mismatched free: %s is given %s", routine, block_name(block)));
}

static struct block end_block(const char *routine, const void *address, enum block_kind kind) {
  struct block block;
  struct place place = here();
  bool is_known = blocks_find(address, false, &place, &block);
  struct block holder;
  if ((!is_known || block.has_ended) && blocks_find_near((uintptr_t)address, 0, &holder) &&
      !holder.has_ended)
    report(routine, &holder,
           finding_phrase("a mismatched free: %s is given an address in %s", routine,
                          block_name(&holder)));
  if (!is_known)
    report(
        routine, NULL,
        finding_phrase("a mismatched free: %s is given %p, which no OpenMP routine has allocated",
                       routine, address));
  if (block.has_ended)
    report(routine, &block, finding_phrase("a double free of %s", block_name(&block)));
  if (block.kind != kind)
    report_mismatch(routine, &block);
  remarks_add(REMARK_FREE, place);
  return block;
}

void frees_on_target_freeing(const char *routine, const void *address, int device) {
  struct block block = end_block(routine, address, BLOCK_OF_DEVICE);
  if (block.device != device)
    report(routine, &block,
           finding_phrase("a mismatched free: %s names %s", routine,
                          device < 0 ? "the host" : finding_phrase("device %d", device)));
}

void frees_on_freeing(const void *address) { end_block("omp_free", address, BLOCK_OF_ALLOCATOR); }

void frees_on_naming_allocator(const void *address, uintptr_t allocator) {
  struct block block;
  if (allocator && blocks_find(address, false, NULL, &block) && !block.has_ended &&
      block.kind == BLOCK_OF_ALLOCATOR && allocator != block.allocators[0] &&
      allocator != block.allocators[1])
    report("omp_free", &block, "a mismatched free: omp_free names another allocator");
}

// Takes the C library's place when this library is preloaded, as `tomte check` has it.
__attribute__((visibility("default"))) void free(void *ptr) {
  static void (*_Atomic next_free)(void *);
  // Volatile, since dlsym is declared never to call back into this file, and may.
  static _Thread_local volatile bool is_looking __attribute__((tls_model("initial-exec")));
  if (!ptr)
    return;
  struct block block;
  if (blocks_may_hold(ptr) && blocks_find(ptr, false, NULL, &block) && !block.has_ended)
    report_mismatch("free", &block);
  if (!atomic_load_explicit(&next_free, memory_order_relaxed) && !is_looking) {
    is_looking = true;
    atomic_store_explicit(&next_free, dlsym(RTLD_NEXT, "free"), memory_order_relaxed);
  }
  void (*function)(void *) = atomic_load_explicit(&next_free, memory_order_relaxed);
  if (function)
    function(ptr);
}
