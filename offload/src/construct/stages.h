// A construct as a series of stages, any of which may meet an obstacle and be tried again later,
// perhaps by another thread.
#pragma once

#include "construct/request.h"
#include "mapping/transaction.h"
#include "tool/targets.h"

struct construct {
  const struct construct_request *request;
  const struct stage *stage; // the next to take
  bool may_run_ahead;        // its record is from ahead_begin
  struct planned_launch launch;
  struct tool_target observed;
  struct batch batch;
  struct transaction transaction;
};

// The request must last until the construct is sealed.
void stages_init(struct construct *construct, struct device *device,
                 const struct construct_request *request, bool deferred);
// Goes as far as it can. After success or failure, the construct must be sealed.
struct obstacle stages_advance(struct construct *construct);
// Returns the final ticket. If that is 0, the construct has retired and `finish` is not called.
device_ticket stages_seal(struct construct *construct, void (*finish)(struct completion *));
