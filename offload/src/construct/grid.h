// How many teams and threads a kernel gets.
#pragma once

#include "program/image.h"

// What the construct's clauses ask for. Zero is no request.
struct grid_request {
  uint32_t teams[3];
  uint32_t threads[3];
  uint32_t dynamic_shared_bytes;
  uint64_t trip_count;
};

// In teams[0], for a region with no teams construct.
#define NO_TEAMS UINT32_MAX

struct grid_limits {
  uint32_t threads; // that a team's parallel regions can have
  uint32_t teams;
  size_t dynamic_shared_bytes;
};

struct grid_limits grid_device_limits(const struct device *device);
struct grid_limits grid_kernel_limits(const struct kernel *kernel);
// How many teams of threads[0] threads the device holds at once.
uint64_t grid_resident_teams(struct kernel *kernel, const struct plugin_launch *launch);
// Fills in all of the launch but its arguments.
failure grid_choose(struct kernel *kernel, const struct grid_request *request, const char *location,
                    struct plugin_launch *launch);
