#include "cuda/graphs.h"

#include "base/basics.h"

#include <stdlib.h>
#include <string.h>

// A shape gets its graph after so many launches; see struct graph_slot for the credit.
enum { CREDIT_TO_BUILD = 12, MOST_CREDIT = 128 };
// A stream with more unfinished launches gets no graphs. With a limit of twice this, none of 34
// faults crashed the driver, and with no limit 33 did.
enum { MOST_UNFINISHED = 512 };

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
    shape = (((shape + (uintptr_t)launch->kernel) * odd + launch->teams[0]) * odd +
             launch->threads[0]) *
            odd;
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

// Leaves a record to be emptied even if it fails.
static bool build(struct graph **built, const struct plugin_launch *launches, size_t length) {
  struct graph *graph = *built =
      host_allocate_zeroed(1, sizeof *graph + length * sizeof *graph->nodes);
  graph->length = length;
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
static void empty(struct graph_slot *slot) {
  struct graph *graph = slot->graph;
  *slot = (struct graph_slot){0};
  if (!graph)
    return;
  if (graph->executable)
    driver.cuGraphExecDestroy(graph->executable);
  if (graph->source)
    driver.cuGraphDestroy(graph->source);
  for (size_t index = 0; index < graph->length; index++)
    free(graph->nodes[index].launch.arguments);
  free(graph);
}

// A shape can be in either slot of a pair. With only one, two shapes that take turns could keep
// each other from ever getting a graph.
static struct graph_slot *slot_for(struct graphs *graphs, uint64_t shape) {
  struct graph_slot *pair = &graphs->slots[shape >> (64 - GRAPH_SLOT_BITS) & ~1UL];
  if (pair[0].shape == shape)
    return &pair[0];
  return &pair[pair[1].shape == shape || pair[1].credit < pair[0].credit];
}

// Returns whether the shape has the slot, and is worth a graph.
static bool vote(struct graph_slot *slot, uint64_t shape, size_t length) {
  if (slot->shape != shape || slot->length != length) {
    if (slot->credit > length) {
      slot->credit -= length;
      return false;
    }
    empty(slot);
    *slot = (struct graph_slot){.shape = shape, .length = length};
  }
  slot->credit = smaller(slot->credit + length, MOST_CREDIT);
  return slot->graph || slot->credit >= CREDIT_TO_BUILD + length;
}

// Never waits. An error leaves the stream looking full, and a plain launch then reports it.
static void learn_progress(struct graphs *graphs, CUstream stream) {
  BESIDE_CAPTURES();
  CUevent event = graphs->event;
  if (event ? driver.cuEventQuery(event) != CUDA_SUCCESS
            : driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
    return;
  graphs->event = event;
  graphs->finished = graphs->before_event;
  if (driver.cuEventRecord(event, stream) == CUDA_SUCCESS)
    graphs->before_event = graphs->submitted;
}

bool graphs_have_room(struct graphs *graphs, CUstream stream, size_t count) {
  if (graphs->submitted - graphs->before_event >= MOST_UNFINISHED / 4)
    learn_progress(graphs, stream);
  graphs->submitted += count;
  return graphs->submitted - graphs->finished <= MOST_UNFINISHED;
}

bool graphs_launch(struct graphs *graphs, CUstream stream, const struct plugin_launch *launches,
                   size_t length) {
  BESIDE_CAPTURES();
  uint64_t shape = shape_of(launches, length);
  struct graph_slot *slot = slot_for(graphs, shape);
  if (!vote(slot, shape, length))
    return false;
  if ((slot->graph ? update(slot->graph, launches) : build(&slot->graph, launches, length)) &&
      driver.cuGraphLaunch(slot->graph->executable, stream) == CUDA_SUCCESS)
    return true;
  empty(slot);
  return false;
}

void graphs_clear(struct graphs *graphs) {
  BESIDE_CAPTURES();
  for (size_t index = 0; index < sizeof graphs->slots / sizeof *graphs->slots; index++)
    empty(&graphs->slots[index]);
  if (graphs->event)
    driver.cuEventDestroy(graphs->event);
  graphs->event = NULL;
  graphs->before_event = graphs->finished;
}
