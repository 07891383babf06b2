// How the host and other streams learn how far a stream has got.
//
// A prompt mark is a number that the stream writes to pinned memory. Threads then poll without
// entering the driver, whose locks would slow those that launch. A light mark is only an event,
// about which the driver must be asked. On an H100 the first costs the submitter 0.9 µs, and the
// second 0.15 µs.
//
// Other streams must wait on an event, since the driver's scheduler cannot see a wait on memory. A
// prompt mark gets its event only if it is followed, or if more work comes before it is reached.
//
// Two things happen only when the host synchronises through the driver, which polling memory is
// not: what kernels have printed is written out, and on a GPU without concurrent managed access the
// host gets managed memory back. So a mark after a kernel that may print always has an event, and
// on such a GPU all marks are light, as they are on one that cannot write to memory from a stream.
//
// One thread at a time places marks, and any thread may ask about them.
#pragma once

#include "cuda/driver.h"

#include <pthread.h>
#include <stdatomic.h>

struct marks {
  const struct cuda_device *device;
  CUstream stream;
  _Atomic uint64_t *written;     // by the stream; NULL if all marks are light
  _Atomic uint64_t confirmed;    // the last mark that has been found passed under the lock
  _Atomic uint64_t last_printer; // the last mark after a kernel that may print
  _Atomic uint64_t bare;         // the last mark if it has no event, or 0
  bool may_have_printed;         // since the last mark

  // The marks that have events and are not known to be passed, oldest first. Mark n of the stream
  // is in ring[n % capacity], and a slot keeps its event for the next mark.
  pthread_mutex_t lock;
  struct event_mark {
    uint64_t sequence;
    CUevent event;
    bool follows_printing;
  } *ring;
  size_t capacity, oldest, end;
};

// Up to marks_follow, the stream's context must be current.
plugin_error marks_init(struct marks *marks, const struct cuda_device *device, CUstream stream);
void marks_destroy(struct marks *marks);
plugin_error marks_place_prompt(struct marks *marks, uint64_t sequence);
plugin_error marks_place_light(struct marks *marks, uint64_t sequence);
// Call before adding anything else to the stream.
void marks_before_work(struct marks *marks);

// Makes `follower`, whose context is current, wait for the first mark at or above the sequence.
plugin_error marks_follow(struct marks *marks, uint64_t sequence, CUstream follower);
// As `reached` and `inquire` of the plugin table.
uint64_t marks_reached(struct marks *marks);
void marks_inquire(struct marks *marks);
