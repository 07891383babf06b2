// Sends a row of launches to a stream as one CUDA graph, if rows of its shape come often. A row's
// shape is its functions and grids; its arguments may change.
//
// On an H200 a plain launch costs the host 3.5 µs, and a graph of any length, even 1, under 2 µs.
// Each kernel with new arguments adds 0.25 µs. Building a graph takes 15 µs, and 4 for each kernel.
//
// The driver copies a graph's parameters as it is launched, so they may be changed while it runs.
//
// If a kernel faults while cuGraphLaunch is waiting for room in a full stream, driver 580 crashes,
// whereas a plain launch returns the error. So a stream that may be far behind gets no graphs.
#pragma once

#include "cuda/driver.h"

enum { GRAPH_SLOT_BITS = 8 };

// Those of one stream. Empty when zeroed.
struct graphs {
  // A shape's launches add to its slot's credit, and those of other shapes that want the slot take
  // from it. So a graph is built only once that pays, and stays while it is the most used.
  struct graph_slot {
    uint64_t shape; // a hash
    size_t length, credit;
    struct graph *graph; // or NULL
  } slots[1 << GRAPH_SLOT_BITS];

  // In launches since the stream began. Now and then an event shows how many have finished.
  uint64_t submitted, finished, before_event;
  CUevent event; // or NULL
};

// For all three, the stream's context must be current.

// Counts launches that are about to be made. Returns whether they may go in graphs.
bool graphs_have_room(struct graphs *graphs, CUstream stream, size_t count);
// False if there is no graph for them yet, or the driver has refused something. None of the
// launches has then been made.
bool graphs_launch(struct graphs *graphs, CUstream stream, const struct plugin_launch *launches,
                   size_t length);
void graphs_clear(struct graphs *graphs);
