// Asynchronous copies.
#include "engine.h"
#include "memory.h"

#include <stdlib.h>
#include <string.h>

// ROCm's queue for the copies that it does by kernel has 64 packets.
enum { SMALLEST_KERNEL_COPY = 1 << 20, MAX_KERNEL_COPIES = 32 };

struct copy {
  struct work work;
  char *to;
  const char *from;
  size_t size;
  struct block *to_block, *from_block;
};

static bool is_by_kernel(const struct copy *copy) {
  const char *uses_engines = getenv("HSA_ENABLE_SDMA");
  return copy->size >= SMALLEST_KERNEL_COPY || (uses_engines && strcmp(uses_engines, "0") == 0);
}

static bool run_copy(struct work *work) {
  struct copy *copy = (struct copy *)work;
  work->gpu->kernel_copies -= is_by_kernel(copy);
  copy->to_block->users--;
  copy->from_block->users--;
  if (fault_is_due("copy")) {
    mock.has_faulted = true;
    signal_fulfil(work->completion, false);
    return false;
  }
  block_reveal(copy->to_block, true);
  block_reveal(copy->from_block, true);
  memcpy(copy->to, copy->from, copy->size);
  blocks_hide_after_work();
  return true;
}

static struct block *use(hsa_agent_t first, hsa_agent_t second, const void *address, size_t size,
                         const char *what) {
  block_for(agent_of(first), address, size, what);
  struct block *block = block_for(agent_of(second), address, size, what);
  block->users++;
  return block;
}

hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src,
                                       hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
                                       const hsa_signal_t *dep_signals,
                                       hsa_signal_t completion_signal) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  REQUIRE(size > 0, "an empty copy is never signalled");
  REQUIRE(completion_signal.handle, "a copy needs a completion signal");
  // The header says that the list is ignored if the count is 0, but ROCm refuses the call.
  REQUIRE(!num_dep_signals == !dep_signals, "a copy's dependences disagree with their count");
  REQUIRE(num_dep_signals <= MAX_DEPENDENCES, "so many dependences are not modelled");
  struct copy *copy = calloc(1, sizeof *copy);
  *copy = (struct copy){
      .work = {.gpu = agent_of(src_agent), .run = run_copy},
      .to = dst,
      .from = src,
      .size = size,
      .to_block = use(dst_agent, src_agent, dst, size, "a copy's destination"),
      .from_block = use(dst_agent, src_agent, src, size, "a copy's source"),
  };
  REQUIRE(copy->to + size <= copy->from || copy->from + size <= copy->to,
          "a copy's source overlaps its destination");
  REQUIRE((copy->work.gpu->kernel_copies += is_by_kernel(copy)) <= MAX_KERNEL_COPIES,
          "a copy would block until earlier ones are done, which may be never");
  for (uint32_t index = 0; index < num_dep_signals; index++) {
    REQUIRE(dep_signals[index].handle, "a copy depends on the null signal");
    copy->work.dependences[index] = signal_await(dep_signals[index]);
  }
  copy->work.completion = signal_promise(completion_signal);
  engine_submit(&copy->work);
  return HSA_STATUS_SUCCESS;
}
