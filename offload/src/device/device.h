// The record of one device, which every layer above shares.
#pragma once

#include "base/basics.h"
#include "base/failure.h"
#include "base/range_tree.h"
#include "device/ticket.h"
#include "tomte_inspector.h"

#include <stdatomic.h>

enum { MEMORY_KINDS = MEMORY_SHARED + 1 };

struct device {
  const struct plugin *plugin;
  struct plugin_device *handle; // NULL until opened
  int number;                   // OpenMP's
  int index;                    // the plugin's
  struct device_properties properties;

  struct pool *pools[MEMORY_KINDS];
  struct queue *queues;
  unsigned queue_count; // 0 unless the plugin is asynchronous
  struct table *table;

  // What kernels with a device runtime need; see device_abi.h.
  struct block *heap, *fault;
  _Atomic(struct block *) warnings;
  int default_teams, default_team_threads; // from the environment, or 0

  pthread_mutex_t open_lock;
  atomic_bool open;
  bool lost_in_fork;
  atomic_bool lacks_shared_memory; // although the program requires it
  // The version of the registry whose variables are all in the table.
  _Atomic uint64_t loaded_version;

  // What the program has allocated by hand.
  _Alignas(CACHE_LINE) pthread_mutex_t allocations_lock;
  struct range_tree allocations;
  atomic_size_t registered_count; // of the stretches of host memory; see registration.h

  // Written for every deferred construct.
  _Alignas(CACHE_LINE) _Atomic int64_t last_deferred_ns;
  atomic_uint burst_length;
  atomic_uint next_queue;
  _Atomic uint64_t expected_count; // completions with `finish`, ever added; see progress.c

  // See lead.h.
  _Alignas(CACHE_LINE) _Atomic device_ticket lead;
  atomic_uint surprises;
  _Atomic(struct block *) latest_kernel; // pinned; see fault.h

  // Deferred work that uses staging memory.
  _Alignas(CACHE_LINE) atomic_size_t staged_bytes;
  atomic_size_t undelivered_count; // sealed batches whose results the host has yet to copy out

  // Written by threads that poll.
  _Alignas(CACHE_LINE) atomic_bool polling;
  int64_t last_inquiry_ns;         // guarded by `polling`
  _Atomic uint64_t finished_count; // of the expected
  struct {
    pthread_mutex_t lock;
    _Atomic(struct completion *) first; // atomic so that an empty list costs no lock
    struct completion *last;
  } to_finish;
};

// Devices are only ever added.
int device_count(void);
struct device *device_at(int number);
void device_publish(struct device *device);
// The record's address in the inspected process, or NULL past the last.
const struct device *device_inspect(const struct inspector *inspector, int number);
