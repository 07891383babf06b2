// gcc's images, and the offload library that is loaded for them.
#pragma once

#include "tomte_link_gcc.h"

// NULL until an image has been registered.
const struct gcc_front_end *gomp_front_end(void);
