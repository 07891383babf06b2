// A thread that looks at all the others ten times a second, and decides when they are stuck.
#pragma once

void watchdog_prepare(void);
// Quick if it is running already.
void watchdog_start(void);
