// What the rest of this library asks of the front end that registered a library. These are all the
// ways in which it depends on a compiler once the arguments have been decoded.
#pragma once

#include "base/failure.h"

// How a GPU kernel uses its threads; docs/device-runtime.md has the modes.
enum kernel_style {
  STYLE_BARE,            // has no runtime, and takes its grid as given
  STYLE_GENERIC,         // a team takes whole iterations, and has a warp for its serial code
  STYLE_TURNED_SPMD,     // likewise, with no such warp
  STYLE_SPMD,            // threads take iterations
  STYLE_NO_LOOP,         // each thread takes at most one
  STYLE_WARP_FOR_THREAD, // gcc's: a whole warp is one thread
};

// All zero for host code.
struct kernel_traits {
  enum kernel_style style;
  uint32_t max_threads, max_teams; // that it was compiled for, or 0
  // For a reduction across teams it needs scratch memory: a header, and then a slot for each team.
  size_t slot_bytes; // 0 if it needs none
  uint32_t least_slots;
  bool takes_any_team_size; // nothing in it counts on more threads than it is given
  // Its loop runs on any number of teams, and without a reduction heeds a launch's
  // extra_iterations.
  bool takes_any_share;
  // Device addresses, or NULL. Once a pointer is copied to the second, the kernel stores the first
  // through it as it starts.
  void *identity, *announcement_pointer;
  const void *details; // the front end's own
};

enum { SCRATCH_HEADER_BYTES = 512, MOST_HIDDEN_ARGUMENTS = 1 };

struct batch;
struct grid_request;
struct image;
struct items;
struct kernel;

struct front_end {
  // Optional. May replace the image's bytes before the plugin loads them.
  void (*translate_image)(struct image *image);
  // Once the image is on its device with its variables bound, and before its constructors.
  failure (*prepare_image)(struct image *image);
  // Optional. After the last kernel of an image that has been prepared.
  failure (*finish_image)(struct image *image);
  failure (*describe_kernel)(const struct image *image, const char *name,
                             struct kernel_traits *traits);
  // The header is zeroed. `slots` is a device address.
  void (*write_scratch_header)(void *header, void *slots);
  // The calling convention. The arguments are the construct's, with room for MOST_HIDDEN_ARGUMENTS
  // on either side. `scratch` is the header's device address, or NULL.
  void (*add_hidden_arguments)(const struct kernel *kernel, struct plugin_launch *launch,
                               void *scratch);

  // Optional, in place of the two above and of construct/grid.c. The grid starts as one thread.
  void (*choose_grid)(struct kernel *kernel, const struct grid_request *request,
                      struct plugin_launch *launch);
  // Changes the grid once the arguments are known.
  void (*fit_to_arguments)(const struct kernel *kernel, const struct items *items,
                           struct plugin_launch *launch);
  // Calls launch_submit.
  failure (*launch)(struct batch *batch, const struct kernel *kernel, struct plugin_launch *launch,
                    const char *location);
};
