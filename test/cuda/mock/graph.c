// Graphs, as far as they are one row of the program's kernels. An executable graph is a copy of its
// source, and a launch is a copy of that.
#include "launch.h"
#include "module.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NODES = 256 };

struct kernel_node {
  CUfunction function;
  void *parameters;
  unsigned blocks;
};

struct row {
  struct object object;
  size_t count;
  struct kernel_node nodes[MAX_NODES];
};

// A CUgraphNode points to one of its nodes.
struct CUgraph_st {
  struct row row;
};

struct CUgraphExec_st {
  struct row row;
  CUgraph source;
};

static int calls_until_refusal;

void cuda_mock_refuse_graph_call(int number) {
  LOCK();
  calls_until_refusal = number;
}

static bool is_to_refuse(void) {
  calls_until_refusal--;
  return calls_until_refusal == 0;
}

#define MAY_REFUSE(result)                                                                         \
  if (is_to_refuse())                                                                              \
    return result;                                                                                 \
  MAY_FAIL(result)

static void set_node(struct kernel_node *node, CUfunction function, const void *parameters,
                     unsigned blocks) {
  size_t size = function->symbol->parameter_bytes;
  free(node->parameters);
  *node =
      (struct kernel_node){function, size ? memcpy(malloc(size), parameters, size) : NULL, blocks};
}

static CUresult read_node(CUcontext context, struct kernel_node *node,
                          const CUDA_KERNEL_NODE_PARAMS *launch) {
  REQUIRE(launch->func && !launch->kern && !launch->ctx, "a node is modelled only as a function");
  if (!launch_is_valid(context, launch))
    return CUDA_ERROR_INVALID_VALUE;
  set_node(node, launch->func,
           launch_parameter_bytes(launch->func, launch->extra) ? launch->extra[1] : NULL,
           launch->gridDimX);
  return CUDA_SUCCESS;
}

static bool is_programs(const struct row *row) {
  return row->count && !row->nodes->function->module->is_copy_kernel;
}

static void require_row(const struct row *row, CUcontext context, const char *kind) {
  object_require(&row->object, context, kind);
  for (size_t index = 0; index < row->count; index++)
    REQUIRE(row->nodes[index].function->module->object.context,
            "a graph has outlived the module of one of its kernels");
}

static CUresult destroy_row(struct row *row, CUcontext context, const char *kind) {
  require_row(row, context, kind);
  for (size_t index = 0; index < row->count; index++)
    free(row->nodes[index].parameters);
  return object_destroy(&row->object, context, kind, &counts.graphs);
}

CUresult cuGraphCreate(CUgraph *phGraph, unsigned flags) {
  ENTER_CONTEXT();
  MAY_REFUSE(CUDA_ERROR_OUT_OF_MEMORY);
  REQUIRE(flags == 0, "cuGraphCreate takes no flags");
  *phGraph = object_create(context, sizeof **phGraph, &counts.graphs);
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph) {
  ENTER_CONTEXT();
  return destroy_row(&hGraph->row, context, "graph");
}

CUresult cuGraphAddKernelNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS *nodeParams) {
  ENTER_CONTEXT();
  MAY_REFUSE(CUDA_ERROR_OUT_OF_MEMORY);
  struct row *row = &hGraph->row;
  object_require(&row->object, context, "graph");
  REQUIRE(row->count < MAX_NODES, "so long a graph is not modelled");
  struct kernel_node *node = &row->nodes[row->count];
  REQUIRE(numDependencies == (row->count != 0) &&
              (!row->count || dependencies[0] == (CUgraphNode)(node - 1)),
          "a node does not depend on just the one before, so the two could overlap");
  CUresult result = read_node(context, node, nodeParams);
  if (result == CUDA_SUCCESS)
    *phGraphNode = (CUgraphNode)&row->nodes[row->count++];
  return result;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                     unsigned long long flags) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  MAY_REFUSE(CUDA_ERROR_OUT_OF_MEMORY);
  REQUIRE(flags == 0, "flags for a graph are not modelled");
  require_row(&hGraph->row, context, "graph");
  CUgraphExec made = *phGraphExec = object_create(context, sizeof *made, &counts.graphs);
  made->source = hGraph;
  made->row.count = hGraph->row.count;
  for (size_t index = 0; index < made->row.count; index++)
    set_node(&made->row.nodes[index], hGraph->row.nodes[index].function,
             hGraph->row.nodes[index].parameters, hGraph->row.nodes[index].blocks);
  counts.graphs_built += is_programs(&made->row);
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
  ENTER_CONTEXT();
  UNSAFE_IN_CAPTURE();
  return destroy_row(&hGraphExec->row, context, "executable graph");
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_KERNEL_NODE_PARAMS *nodeParams) {
  ENTER_CONTEXT();
  MAY_REFUSE(CUDA_ERROR_INVALID_VALUE);
  object_require(&hGraphExec->row.object, context, "executable graph");
  const struct row *source = &hGraphExec->source->row;
  object_require(&source->object, context, "graph");
  size_t index = ((uintptr_t)hNode - (uintptr_t)source->nodes) / sizeof *source->nodes;
  REQUIRE(index < hGraphExec->row.count, "the node is not one that the graph was made from");
  counts.node_updates += is_programs(source);
  return read_node(context, &hGraphExec->row.nodes[index], nodeParams);
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  ENTER_CONTEXT();
  MAY_REFUSE(CUDA_ERROR_UNKNOWN);
  const struct row *row = &hGraphExec->row;
  require_row(row, context, "executable graph");
  memory_note_launch(context);
  if (is_programs(row)) {
    counts.graph_launches++;
    counts.kernels_in_graphs += (int)row->count;
  }
  for (size_t index = 0; index < row->count; index++)
    launch_kernel(context, hStream, row->nodes[index].function, row->nodes[index].blocks,
                  row->nodes[index].parameters);
  return CUDA_SUCCESS;
}
