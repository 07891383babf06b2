// Runs gcc's PTX. This is what it expects from the rest of gcc's front end.
//
// Code. A library's device_code has the machine EM_CUDA. Its bytes are the image's PTX modules in
// gcc's order, the user's first, each ended by one zero byte. Regions and variables have the names
// that they have in the PTX.
//
// Launches. The arguments of a plugin_launch arrive as the words of gcc's argument block, one for
// each map item. They are in host memory, and device code only reads them. In the grid_request,
// teams[0] and threads[0] are the clauses' values: 0 if there is none or only the device knows it.
// teams[0] is NO_TEAMS if the compiler says that there is no teams construct, which gcc 12 writes
// as 1. There is no trip count.
#pragma once

#include "program/image.h"

extern const struct front_end nvptx_front_end;
