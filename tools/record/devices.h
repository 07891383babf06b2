// Records what the streams of devices do, with the devices' own times.
#pragma once

void devices_attach(void);
