// Tells a program's ThreadSanitizer the order that OpenMP promises, and no more: the runtime's own
// atomic operations order much else, and would hide the program's races.
//
// What a thread did before order_release(point) comes before what any thread does after a later
// order_acquire(point). A point is any address that the process has mapped.
#pragma once

#include "state/dependence.h"
#include "tool/hook.h"

// Off without a detector, and with a tool that makes the annotations itself.
extern bool order_is_annotated;

HOOK void order_release(const void *point);
HOOK void order_acquire(const void *point);

// A point for something that has no address. Few other pairs share it.
const void *order_point(const void *scope, uint64_t key);

// For a child of `parent`, as it starts and as it completes.
void order_acquire_dependences(const void *parent, struct dependence_list dependences);
void order_release_dependences(const void *parent, struct dependence_list dependences);
