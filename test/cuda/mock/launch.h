// Launches, by themselves or as the nodes of a graph.
#pragma once

#include "stream.h"

// Checks it against its kernel. False if the driver would refuse its grid.
bool launch_is_valid(CUcontext context, const CUDA_KERNEL_NODE_PARAMS *launch);
// The size of the parameters that `extra` gives, which may be NULL.
size_t launch_parameter_bytes(CUfunction function, void **extra);
// `blocks` is the grid's size in x.
void launch_kernel(CUcontext context, CUstream stream, CUfunction function, unsigned blocks,
                   const void *parameters);
