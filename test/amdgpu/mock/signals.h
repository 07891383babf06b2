// Signals, with a count of the pending work that will signal each or waits for it.
#pragma once

#include "state.h"

struct signal {
  uint64_t magic;
  hsa_signal_value_t value;
  int producers, waiters;
  // For a doorbell.
  void (*ring)(void *queue, hsa_signal_value_t index);
  void *queue;
};

struct signal *signal_new(hsa_signal_value_t value);
void signal_end(struct signal *signal);

// Both give NULL for the null signal, and both counterparts accept NULL.
struct signal *signal_promise(hsa_signal_t handle);
struct signal *signal_await(hsa_signal_t handle);
void signal_fulfil(struct signal *signal, bool succeeded);
void signal_stop_awaiting(struct signal *signal);
