#include "engine.h"

#include <stdlib.h>

enum { MAX_HANDLERS = 4 };

static uint32_t faulted_gpus;
static struct handler {
  hsa_amd_system_event_callback_t call;
  void *data;
} handlers[MAX_HANDLERS];
static int handler_count;

// Must see the packets of a lane in their order.
static bool may_start(struct piece *piece, uint64_t look) {
  const struct work *work = (struct work *)piece;
  bool allowed = !(faulted_gpus & work->gpu->bit);
  struct lane *lane = work->lane;
  if (lane) {
    bool is_oldest = lane->look != look;
    lane->look = look;
    lane->is_blocked = is_oldest ? lane->is_stopped : lane->is_blocked || work->has_barrier_bit;
    allowed &= !lane->is_blocked;
    lane->is_blocked |= work->is_barrier_packet;
  }
  for (int index = 0; allowed && index < MAX_DEPENDENCES; index++)
    allowed = !work->dependences[index] || work->dependences[index]->value == 0;
  return allowed;
}

static void perform(struct piece *piece) {
  struct work *work = (struct work *)piece;
  for (int index = 0; index < MAX_DEPENDENCES; index++)
    signal_stop_awaiting(work->dependences[index]);
  if (work->run(work))
    signal_fulfil(work->completion, true);
  mock.counts.pending--;
  free(work);
}

void engine_submit(struct work *work) {
  work->piece = (struct piece){.may_start = may_start, .perform = perform};
  mock.counts.pending++;
  worker_submit(&work->piece);
}

void hsa_mock_hold(bool held) {
  ENTER();
  worker_hold(held);
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback,
                                                   void *data) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  REQUIRE(handler_count < MAX_HANDLERS, "so many handlers are not modelled");
  handlers[handler_count++] = (struct handler){callback, data};
  return HSA_STATUS_SUCCESS;
}

// The caller holds the lock once. The handlers run without it, as they would on ROCm's event
// thread.
bool engine_memory_fault(struct agent *gpu, uint64_t address) {
  faulted_gpus |= gpu->bit;
  mock.has_faulted = true;
  hsa_amd_event_t event = {
      .event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT,
      .memory_fault = {handle_of_agent(gpu), address, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT}};
  int count = handler_count;
  pthread_mutex_unlock(&mock_lock);
  bool is_handled = false;
  for (int index = 0; index < count; index++)
    is_handled |= handlers[index].call(&event, handlers[index].data) == HSA_STATUS_SUCCESS;
  pthread_mutex_lock(&mock_lock);
  return is_handled;
}

bool hsa_mock_raise_memory_fault(uint64_t address) {
  ENTER();
  return engine_memory_fault(first_gpu(), address);
}
