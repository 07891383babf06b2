// The handshake with the runtime. A library that links attach.c defines the tool_* functions.
#pragma once

#include <omp-tools.h>

void tool_initialize(ompt_function_lookup_t lookup);
void tool_finalize(void);

extern ompt_set_callback_t attach_set_callback;

// For the callback that announces a region or a task: the return address that names its line. Gcc
// gives its call the line of some earlier statement, so there this is just inside the body.
const void *attach_construct_code(const void *return_address);

// Registers `function` for ompt_callback_<event>, if it has the type ompt_callback_<type>_t.
#define ATTACH_AS(event, type, function)                                                           \
  attach_set_callback(ompt_callback_##event, (ompt_callback_t)(ompt_callback_##type##_t){function})
#define ATTACH(event) ATTACH_AS(event, event, on_##event)

#define LOOK_UP(lookup, name) ((name##_t)lookup(#name))
