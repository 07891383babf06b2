// The images that the constructors of gcc's programs and shared libraries register.
#pragma once

void gcc_register_image(unsigned version, const void *host_table, int type, const void *image);
void gcc_unregister_image(const void *image);
