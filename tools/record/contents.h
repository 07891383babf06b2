// Finds out whether the host changes the data that it copies to a device again and again.
#pragma once

#include "activity/activity.h"
#include "support/recording_format.h"

// As a copy begins. It may count the copy as changed or unchanged.
void contents_note_copy(const struct activity *copy, struct total *total);
// `has_waited`: the construct's copies to the host have arrived.
void contents_end_construct(bool has_waited);
