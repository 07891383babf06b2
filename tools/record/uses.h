// Keeps a thread's struct time_uses: what the wall time of the outermost constructs goes to.
#pragma once

#include "record/recorder.h"

// `outer` is the frame around this one, or a zeroed one.
void uses_enter(struct recorder *recorder, struct frame *frame, const struct frame *outer,
                const struct activity *activity);
void uses_leave(struct recorder *recorder, const struct frame *frame, const struct frame *outer,
                int64_t now);
