// Sends a row of launches to a stream as one CUDA graph, and keeps the graphs for rows that come
// again. On an H100 a plain launch costs the host 3.5 µs, and a graph of any length 1.5 µs. Each of
// its kernels adds 0.25 µs if its arguments have changed, 1.6 µs if its function or grid has, and
// 4 µs if the graph must be built.
//
// The driver copies a graph's parameters as it is launched, so they may be changed while it runs.
#pragma once

#include "cuda/driver.h"

enum { MOST_GRAPHS = 64 };

// Those of one stream. Empty when zeroed.
struct graphs {
  uint64_t clock; // counts their uses
  size_t count;
  struct graph_entry {
    uint64_t shape; // a hash of the functions and grids
    uint64_t last_use;
    size_t length;
    struct graph *graph;
  } entries[MOST_GRAPHS];
};

// For both, the stream's context must be current.

// False if the driver has refused something. None of the launches has then been made.
bool graphs_launch(struct graphs *graphs, CUstream stream, const struct plugin_launch *launches,
                   size_t length);
void graphs_clear(struct graphs *graphs);
