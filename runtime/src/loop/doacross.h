// Dependences between the iterations of a loop nest.
#pragma once

#include "state/team.h"

// Returns the dimensions for the caller to fill in before doacross_start; NULL in a team of one
// that is not observed, where nothing more is needed.
struct doacross_dimension *doacross_begin(struct member *member, int dimension_count);
void doacross_start(struct member *member, const char *location);

// An iteration is given by the value of each loop's variable. Waiting for one that is outside
// the nest returns at once.
void doacross_post(struct member *member, const int64_t *iteration);
void doacross_wait(struct member *member, const int64_t *iteration);

// Harmless outside such a loop.
void doacross_end(struct member *member);
