// A device for tests. It runs host images, but like a GPU it has queues, and it completes their
// work late and out of order. It ends the program if the library breaks a rule of plugin.h.
//
//   LATE_SEED=n             seeds the delays
//   LATE_MEMORY=bytes       the size of each device's memory
//   LATE_REFUSED_LAUNCH=n   refuses the nth launch
//   LATE_FAULTY_LAUNCH=n    accepts the nth launch, and then stops as a GPU does after a fault
//   LATE_NO_STAMPS=1        refuses to note times
//   LATE_FAILED_CALL=n      fails the nth call that can fail, of whatever kind, and prints that
//   LATE_IS_PRIVATE=1       lets blocking regions run ahead
//   LATE_LOG=1              prints each copy and launch
#pragma once

#include "plugin.h"

long late_setting(const char *name, long otherwise);
// An error if this is the call that is to fail.
plugin_error late_sabotage(void);
void late_require(bool condition, const char *rule);

size_t late_memory_size(void);
plugin_error late_allocate(struct plugin_device *device, enum memory_kind kind, size_t size,
                           void **address);
void late_release(struct plugin_device *device, enum memory_kind kind, void *address);
bool late_is_pinned(struct plugin_device *device, const void *address, size_t size);
bool late_is_device_memory(struct plugin_device *device, const void *address);

plugin_error late_create_queue(struct plugin_device *device, struct plugin_queue **handle);
void late_destroy_queue(struct plugin_queue *queue);
plugin_error late_copy(struct plugin_queue *queue, const struct plugin_copy *copy);
plugin_error late_launch(struct plugin_queue *queue, const struct plugin_launch *launch);
plugin_error late_mark(struct plugin_queue *queue, uint64_t sequence);
uint64_t late_reached(struct plugin_queue *queue);
plugin_error late_follow(struct plugin_queue *queue, struct plugin_queue *other, uint64_t sequence);
plugin_error late_check(struct plugin_queue *queue);
plugin_error late_stamp(struct plugin_queue *queue, struct plugin_stamp **stamp);
plugin_error late_read_stamps(struct plugin_device *device, struct plugin_stamp *const *stamps,
                              int count, int64_t *times_ns);
