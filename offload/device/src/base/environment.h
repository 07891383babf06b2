// What the host has told this image about its device.
#ifndef TOMTE_DEVICE_ENVIRONMENT_H
#define TOMTE_DEVICE_ENVIRONMENT_H

#include "device_abi.h"

#define CONSTANT __attribute__((address_space(4)))

extern CONSTANT struct device_environment tomte_environment __asm__(DEVICE_ENVIRONMENT_SYMBOL)
    __attribute__((visibility("protected")));
extern const void **CONSTANT tomte_latest_kernel __asm__(LATEST_KERNEL_SYMBOL)
    __attribute__((visibility("protected")));

#endif
