// Each thread's open activities, and the records that they make.
#pragma once

#include "activity/activity.h"
#include "record/log.h"

// `totals` chooses between RECORD_TOTAL and RECORD_SPAN.
void recorder_start(bool totals);
// While paused, activities that begin are not recorded.
void recorder_pause(bool paused);
void recorder_reset_in_child(void);

void recorder_begin_thread(ompt_thread_t type);
void recorder_add_dependences(ompt_data_t *task, const ompt_dependence_t *dependences, int count);
// Something that a device has done, as a RECORD_SPAN.
void recorder_add_device_span(const struct record *span);
