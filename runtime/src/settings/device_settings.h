// The ICVs that each device has a copy of. Device -1 is the host.
#pragma once

#include "settings/settings.h"

// Of a device's settings only initial_icvs and the league's ICVs are valid.
struct settings *device_settings(int device);

// A device that has no value of its own takes the host's. 0 if neither has one.
int device_league_size(int device);
int device_teams_thread_limit(int device);
