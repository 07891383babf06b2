// Merges a series of small blocking updates from the device, such as the sides of a halo, into one
// trip. The first update of a series also fetches what followed it the last time. The later ones
// are then served from that snapshot, and never reach the device.
//
// A snapshot is what the device has for as long as nothing writes the device's memory. So:
//
// - It is taken only if all the work in flight on the device comes before it.
// - It serves only while no queue has had another step. Steps are counted over all queues, and the
//   count only rises.
// - It serves only while the device is private (device/privacy.h), since nothing but a queue's step
//   can write that memory then.
//
// The program's memory is written only by the update that names it. A wrong guess costs the time
// for a few KiB, and is not made again.
#pragma once

#include "device/segment.h"
#include "mapping/section.h"

#include <pthread.h>

enum { SERIES_LENGTH = 16, SERIES_COUNT = 8 };

// Ranges that were fetched with no other step between them.
struct series {
  size_t count;
  struct bytes ranges[SERIES_LENGTH];
};

struct snapshot {
  uint64_t earlier_steps; // the device's, before the update that takes it
  bool is_issued;
  size_t count;
  struct segment segments[SERIES_LENGTH]; // their host's side is in `bytes`
  char bytes[];
};

// Part of a table, and guarded by its lock. All zero at first.
struct read_ahead {
  pthread_t thread;          // of the last update from the device
  struct snapshot *snapshot; // which that update took, or NULL
  uint64_t steps;            // the device's after that update, if there were no others meanwhile
  size_t current, replaced;  // indexes of series
  struct series series[SERIES_COUNT];
};

struct transaction;

// For an update whose items have their mappings. True if it has copied them all.
bool read_ahead_serve(struct transaction *transaction);
// Once its copies are planned and sure to be queued. May give the plan a snapshot.
void read_ahead_plan(struct transaction *transaction);
// As a transaction with a snapshot ends. Takes the lock itself.
void read_ahead_keep(struct transaction *transaction);
