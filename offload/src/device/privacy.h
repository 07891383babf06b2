// The devices are "private" while the program can reach their memory, and any memory that kernels
// use in place, only through this library's queues. Running ahead and reading ahead both need that.
// Privacy is of the whole process, since addresses pass between devices, and never returns once it
// has ended.
//
// A construct extends the lead and then asks about privacy. Whoever ends privacy does so and then
// waits for the lead. All four steps are sequentially consistent, so one of the two waits.
#pragma once

#include "device/device.h"

// Call as the executable itself registers an image. There is no privacy before, and so none for an
// interpreter, whose scripts can call any library without leaving a trace in a loaded file.
void privacy_begin(void);
// Call before the program gets, or is seen to have, a device address or memory that a device can
// use in place. Waits for the leads of all devices. Within a construct it cannot wait, and the
// construct must wait for its own device's lead before it returns.
void privacy_end(void);

// Also false for a device whose kernels can use any host address, under a tool that is not the
// profile, and under TOMTE_RUN_AHEAD=false. Privacy may end just after a true answer.
bool privacy_holds(const struct device *device);
