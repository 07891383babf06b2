// Clang's functions for a reduction item of variable length read that length from a thread-local
// variable, which only the tasks that take part set. The thread that combines the copies may have
// run none of them, or a recursive one with another length since. So the first task finds the
// variable, and the combining thread sets its own.
#pragma once

#include "task/reduction.h"

// For a task that has just set the length. `scratch` has room for a copy of the item.
struct hidden_length reduction_length_find(const struct task_reduction_item *item, void *scratch);
// Sets the calling thread's variable, and returns what would set it back.
struct hidden_length reduction_length_swap(const struct task_reduction_item *item,
                                           struct hidden_length length);
