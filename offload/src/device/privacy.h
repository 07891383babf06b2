// Whether the program can reach the devices' memory, or memory that kernels use in place, other
// than through this library's queues. While it cannot, the devices are private. Privacy is of the
// whole process, since addresses pass between devices, and once lost it never returns.
//
// A construct extends the lead and then asks about privacy. Whoever ends privacy does so and then
// waits for the lead. All four steps are sequentially consistent, so one of the two waits.
#pragma once

#include "device/device.h"

// Call as the executable itself registers an image. There is no privacy before, and so none for an
// interpreter, whose scripts can call any library without leaving a trace in a loaded file.
void privacy_begin(void);
// Call before the program gets, or is seen to have, a device address or memory that a device can
// use in place. Waits for the leads, except within a construct, which then does so for its device.
void privacy_end(void);

// Also false for a device whose kernels can use any host address, under a tool that is not the
// profile, and under TOMTE_RUN_AHEAD=false. A true answer is about the past only.
bool privacy_holds(const struct device *device);
