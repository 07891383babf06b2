// The notations that the variables for places share, read as in scan.h. One that returns false may
// have moved `*text` and added places.
#pragma once

#include "settings/place_list.h"

// The name of a level, or the start of one. A lone letter is a thread, core or socket if it can be.
bool scan_level(const char **text, enum topology_level *level);
// An optional ":intel_core", ":intel_atom", ":eff1" or ":eff0".
bool scan_core_kind(const char **text, enum core_kind *kind);
// As in OMP_PLACES: {0,1},{2:2}:4:2,!{4}
bool scan_place_list(const char **text, struct place_list *list);
// As in GOMP_CPU_AFFINITY and proclist, up to the end or a closing bracket: 0 3,4-15:2,{8,9}
bool scan_cpu_list(const char **text, struct place_list *list);
