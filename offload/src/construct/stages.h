// A construct as a series of stages, any of which may meet an obstacle and be tried again later,
// perhaps by another thread.
#pragma once

#include "construct/grid.h"
#include "mapping/maps.h"
#include "tool/targets.h"

enum construct_kind { CONSTRUCT_TARGET, CONSTRUCT_ENTER, CONSTRUCT_EXIT, CONSTRUCT_UPDATE };

struct construct_request {
  enum construct_kind kind;
  bool nowait;
  const char *location;
  struct map_arguments arguments;
  const void *region_id;
  struct grid_request grid;
};

struct construct {
  struct batch batch;
  struct maps maps;
  struct construct_request request;
  enum { STAGE_PREPARE, STAGE_DECODE, STAGE_ENTER, STAGE_EXIT, STAGE_UPDATE, STAGE_DONE } stage;
  struct kernel *kernel;
  struct plugin_launch launch;
  struct tool_target observed;
};

void stages_init(struct construct *construct, struct device *device,
                 const struct construct_request *request, bool deferred);
// Goes as far as it can. After success or failure, the construct must be sealed.
struct obstacle stages_advance(struct construct *construct);
// Returns the final ticket. If that is 0, the construct has retired and `finish` is not called.
device_ticket stages_seal(struct construct *construct, void (*finish)(struct completion *));
