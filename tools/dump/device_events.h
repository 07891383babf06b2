// The lines for devices and target constructs.
#pragma once

void device_events_attach(void);
