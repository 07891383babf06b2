#include "signals.h"

enum { ALIVE = 0x51671a1, DESTROYED };

struct signal *signal_new(hsa_signal_value_t value) {
  struct signal *signal = new_record(sizeof *signal);
  *signal = (struct signal){.magic = ALIVE, .value = value};
  return signal;
}

void signal_end(struct signal *signal) { signal->magic = DESTROYED; }

static struct signal *signal_of(hsa_signal_t handle) {
  struct signal *signal = (struct signal *)handle.handle;
  REQUIRE(signal && signal->magic == ALIVE, "%#lx is not a live signal", handle.handle);
  return signal;
}

static struct signal *plain_signal_of(hsa_signal_t handle) {
  struct signal *signal = signal_of(handle);
  REQUIRE(!signal->ring, "a doorbell can only be stored to");
  return signal;
}

struct signal *signal_promise(hsa_signal_t handle) {
  if (!handle.handle)
    return NULL;
  struct signal *signal = plain_signal_of(handle);
  REQUIRE(signal->value > signal->producers, "a completion signal of value %ld would go negative",
          signal->value);
  signal->producers++;
  return signal;
}

// The headers forbid this to copies alone. It is as fatal to queues that share an engine.
struct signal *signal_await(hsa_signal_t handle) {
  if (!handle.handle)
    return NULL;
  struct signal *signal = plain_signal_of(handle);
  REQUIRE(signal->value <= signal->producers,
          "work depends on a signal that no submitted work will bring to 0");
  signal->waiters++;
  return signal;
}

void signal_fulfil(struct signal *signal, bool succeeded) {
  if (!signal)
    return;
  signal->producers--;
  signal->value = succeeded ? signal->value - 1 : -1;
}

void signal_stop_awaiting(struct signal *signal) {
  if (signal)
    signal->waiters--;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                                   const hsa_agent_t *consumers, uint64_t attributes,
                                   hsa_signal_t *signal) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  REQUIRE(num_consumers == 0 && !consumers && !(attributes & ~HSA_AMD_SIGNAL_AMD_GPU_ONLY),
          "lists of consumers and IPC signals are not modelled");
  signal->handle = (uint64_t)signal_new(initial_value);
  mock.counts.signals++;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  ENTER();
  struct signal *destroyed = plain_signal_of(signal);
  REQUIRE(!destroyed->producers && !destroyed->waiters,
          "a signal is destroyed while pending work uses it");
  signal_end(destroyed);
  mock.counts.signals--;
  return HSA_STATUS_SUCCESS;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal) {
  ENTER();
  return plain_signal_of(signal)->value;
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  ENTER();
  struct signal *stored = signal_of(signal);
  REQUIRE(!stored->producers && !stored->waiters, "a signal is set while pending work uses it");
  stored->value = value;
  if (stored->ring)
    stored->ring(stored->queue, value);
}
