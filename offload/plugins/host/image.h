// Images for the host device, which are shared objects or those of resident.h. The functions are
// those of the plugin table.
//
// Each load is a copy of its own, which gives each device its own variables. Only loading and
// unloading take the dynamic loader's lock. A thread holds that lock while it runs the constructors
// of a library that it opens, and those may wait for a region on another thread. So the copies of a
// library's image are loaded beforehand, by the thread that registers it.
#pragma once

#include "plugin.h"

void host_preload_image(const void *image, size_t size, const struct device_options *options);
void host_forget_image(const void *image);
plugin_error host_load_image(const struct device_options *options, const void *image, size_t size,
                             struct plugin_image **loaded);
void host_unload_image(struct plugin_device *device, struct plugin_image *image);
void *host_find_symbol(struct plugin_device *device, struct plugin_image *image, const char *name);
