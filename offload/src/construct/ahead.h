// Lets a blocking construct return once it is queued, wherever the program cannot tell.
#pragma once

#include "construct/stages.h"

// A record for a blocking construct that may return early, or NULL. The caller takes it through its
// stages, and then calls ahead_finish in place of sealing it.
struct construct *ahead_begin(struct device *device, const struct construct_request *request);
// A stage for such a construct.
struct obstacle ahead_before_launch(struct construct *construct);
// Seals the construct, and waits for as much as is needed. The record is then no longer the
// caller's.
void ahead_finish(struct construct *construct, bool has_failed);
