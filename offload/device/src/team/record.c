#include "team/record.h"

#include "base/heap.h"

NOINLINE struct team_records *tomte_records_create(void) {
  size_t size = sizeof(struct team_records) + gpu_block_size() * sizeof(struct thread_record);
  uint64_t *words = tomte_heap_require(size);
  for (size_t i = 0; i < size / sizeof *words; i++)
    words[i] = 0;
  gpu_fence_block();
  return (struct team_records *)words;
}
