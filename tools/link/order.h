// Turns a collapsed loop round if it walks its arrays across their rows.
//
// A GPU is fast only if neighbouring threads use neighbouring addresses. They get consecutive
// iterations, so the innermost loop has to run along memory. Where an outer loop does instead, the
// threads are renumbered, so that neighbours are one iteration of that loop apart. Any renumbering
// runs each iteration once, so a wrong guess about the loop can cost only time.
#pragma once

#include "link/ptx.h"

void order_follow_memory(struct module *module, struct function *kernel);
