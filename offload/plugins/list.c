#include "plugin.h"

// The build leaves out a plugin whose vendor's headers are missing.
extern const struct plugin cuda_plugin, amdgpu_plugin, host_plugin;

const struct plugin *const plugins[] = {
#ifdef TOMTE_HAS_CUDA
    &cuda_plugin,
#endif
#ifdef TOMTE_HAS_AMDGPU
    &amdgpu_plugin,
#endif
    &host_plugin,
    NULL,
};
