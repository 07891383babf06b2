#include "cuda/graphs.h"

#include "base/basics.h"
#include "cuda/module.h"

#include <stdlib.h>
#include <string.h>

enum { USES_UNTIL_STALE = 16 * MOST_GRAPHS };

struct node {
  CUgraphNode handle;
  struct plugin_launch launch; // as the executable graph has it, with our copy of the arguments
};

struct graph {
  CUgraph source; // its nodes name those of the executable graph, so it must stay
  CUgraphExec executable;
  size_t length;
  struct node nodes[];
};

static size_t argument_bytes(const struct plugin_launch *launch) {
  return launch->argument_count * sizeof *launch->arguments;
}

static bool are_equal(const struct plugin_launch *a, const struct plugin_launch *b) {
  return a->kernel == b->kernel && a->argument_count == b->argument_count &&
         memcmp(a->teams, b->teams, sizeof a->teams) == 0 &&
         memcmp(a->threads, b->threads, sizeof a->threads) == 0 &&
         a->dynamic_shared_bytes == b->dynamic_shared_bytes &&
         (!a->argument_count || memcmp(a->arguments, b->arguments, argument_bytes(a)) == 0);
}

// Only the choice of a graph rests on this. Its nodes are compared in full.
static uint64_t shape_of(const struct plugin_launch *launches, size_t length) {
  const uint64_t odd = 0x9e3779b97f4a7c15;
  uint64_t shape = 0;
  for (const struct plugin_launch *launch = launches; launch < launches + length; launch++)
    shape =
        ((shape + (uintptr_t)launch->kernel) * odd + launch->teams[0]) * odd + launch->threads[0];
  return shape;
}

static void remember(struct node *node, const struct plugin_launch *launch) {
  void **arguments = node->launch.arguments;
  if (launch->argument_count > node->launch.argument_count) {
    free(arguments);
    arguments = host_allocate(argument_bytes(launch));
  }
  node->launch = *launch;
  node->launch.arguments = arguments;
  if (launch->argument_count)
    memcpy(arguments, launch->arguments, argument_bytes(launch));
}

// Adds the node if the graph is still being built.
static bool set_node(struct graph *graph, size_t index, const struct plugin_launch *launch) {
  struct node *node = &graph->nodes[index];
  size_t size = argument_bytes(launch);
  void *arguments[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, launch->arguments,
                       CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  const CUDA_KERNEL_NODE_PARAMS parameters = {.func =
                                                  ((struct cuda_kernel *)launch->kernel)->function,
                                              .gridDimX = launch->teams[0],
                                              .gridDimY = launch->teams[1],
                                              .gridDimZ = launch->teams[2],
                                              .blockDimX = launch->threads[0],
                                              .blockDimY = launch->threads[1],
                                              .blockDimZ = launch->threads[2],
                                              .sharedMemBytes = launch->dynamic_shared_bytes,
                                              .extra = size ? arguments : NULL};
  remember(node, launch);
  if (graph->executable)
    return driver.cuGraphExecKernelNodeSetParams(graph->executable, node->handle, &parameters) ==
           CUDA_SUCCESS;
  return driver.cuGraphAddKernelNode(&node->handle, graph->source, index ? &node[-1].handle : NULL,
                                     index != 0, &parameters) == CUDA_SUCCESS;
}

static bool build(struct graph *graph, const struct plugin_launch *launches) {
  CUgraph source;
  if (driver.cuGraphCreate(&source, 0) != CUDA_SUCCESS)
    return false;
  graph->source = source;
  for (size_t index = 0; index < graph->length; index++)
    if (!set_node(graph, index, &launches[index]))
      return false;
  CUgraphExec executable;
  if (driver.cuGraphInstantiateWithFlags(&executable, source, 0) != CUDA_SUCCESS)
    return false;
  graph->executable = executable;
  return true;
}

static bool update(struct graph *graph, const struct plugin_launch *launches) {
  for (size_t index = 0; index < graph->length; index++)
    if (!are_equal(&graph->nodes[index].launch, &launches[index]) &&
        !set_node(graph, index, &launches[index]))
      return false;
  return true;
}

// The driver lets a graph that is running finish first.
static void discard(struct graphs *graphs, struct graph_entry *entry) {
  struct graph *graph = entry->graph;
  if (graph->executable)
    driver.cuGraphExecDestroy(graph->executable);
  if (graph->source)
    driver.cuGraphDestroy(graph->source);
  for (size_t index = 0; index < graph->length; index++)
    free(graph->nodes[index].launch.arguments);
  free(graph);
  *entry = graphs->entries[--graphs->count];
}

static struct graph_entry *add_empty(struct graphs *graphs, size_t length) {
  struct graph *graph = host_allocate_zeroed(1, sizeof *graph + length * sizeof *graph->nodes);
  graph->length = length;
  struct graph_entry *entry = &graphs->entries[graphs->count++];
  *entry = (struct graph_entry){.length = length, .graph = graph};
  return entry;
}

// A new shape gets a new graph while there is room, or a stale one to make way. Otherwise shapes
// come and go too fast for building to pay, and it takes over a graph of its length.
static struct graph_entry *choose(struct graphs *graphs, uint64_t shape, size_t length) {
  struct graph_entry *oldest = graphs->entries;
  struct graph_entry *oldest_of_length = NULL;
  for (struct graph_entry *entry = oldest; entry < graphs->entries + graphs->count; entry++) {
    if (entry->length == length && entry->shape == shape)
      return entry;
    if (entry->last_use < oldest->last_use)
      oldest = entry;
    if (entry->length == length &&
        (!oldest_of_length || entry->last_use < oldest_of_length->last_use))
      oldest_of_length = entry;
  }
  if (graphs->count == MOST_GRAPHS) {
    if (oldest_of_length && graphs->clock - oldest->last_use < USES_UNTIL_STALE)
      return oldest_of_length;
    discard(graphs, oldest);
  }
  return add_empty(graphs, length);
}

bool graphs_launch(struct graphs *graphs, CUstream stream, const struct plugin_launch *launches,
                   size_t length) {
  BESIDE_CAPTURES();
  uint64_t shape = shape_of(launches, length);
  struct graph_entry *entry = choose(graphs, shape, length);
  entry->shape = shape;
  entry->last_use = ++graphs->clock;
  struct graph *graph = entry->graph;
  if ((graph->executable ? update(graph, launches) : build(graph, launches)) &&
      driver.cuGraphLaunch(graph->executable, stream) == CUDA_SUCCESS)
    return true;
  discard(graphs, entry);
  return false;
}

void graphs_clear(struct graphs *graphs) {
  BESIDE_CAPTURES();
  while (graphs->count)
    discard(graphs, graphs->entries);
}
