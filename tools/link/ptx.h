// What the link step needs to know of a module of PTX.
#pragma once

#include <stdbool.h>

struct ptx_traits {
  // It uses nothing from elsewhere but the driver's functions. Without -c, ptxas would define a
  // missing variable itself.
  bool is_complete;
  // No kernel reaches recursion, an indirect call or alloca.
  bool has_bounded_stack;
  // It has unoptimised regions, which the runtime calls with spare arguments. Without -c, ptxas
  // leaves their frames out of the stack. See offload/device/src/gpu/call_graph_nvptx.c.
  bool has_spare_arguments;
  // It is neither for one architecture or family, such as sm_90a, nor for a debugger.
  bool suits_later_gpus;
};

struct ptx_traits ptx_examine(const char *text);
