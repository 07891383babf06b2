// Checks a dispatch packet against the kernel that it names, and runs the kernel's stand-in.
#pragma once

#include "executable.h"

#include <hsa/amd_hsa_queue.h>

struct dispatch {
  hsa_kernel_dispatch_packet_t packet;
  const struct symbol *kernel;
  struct executable *executable;
  struct block *kernarg_block;
  uint64_t *kernargs; // as they were at the doorbell
  unsigned argument_count;
};

void dispatch_accept(struct dispatch *dispatch, const hsa_kernel_dispatch_packet_t *packet,
                     const struct agent *gpu, const amd_queue_t *queue);
// Gives up the lock while the stand-in runs. A status other than success is the queue's error.
hsa_status_t dispatch_run(const struct dispatch *dispatch, const struct agent *gpu);
void dispatch_end(struct dispatch *dispatch);
