// Loading libomptarget for the programs and libraries that hold GPU code from gcc.
//
// Such a file registers its image in its last constructor. The earlier ones, such as those of C++
// objects, may already map data or allocate device memory. So whatever asks about devices first
// looks for a file that is going to register an image.
#pragma once

#include "tomte_link_gcc.h"

// NULL until one of the functions below has loaded the library.
const struct gcc_front_end *gcc_images_front_end(void);
// Takes the dynamic loader's lock. Returns NULL, or the reason for a failure.
const char *gcc_images_load_front_end(void);
// Loads it only if there is such a file.
void gcc_images_anticipate(void);
