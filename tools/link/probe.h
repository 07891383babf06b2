// Works out a kernel's addresses for one thread's first iteration, with made-up numbers for the
// parameters and for what is in memory. Comparing two threads shows how far apart their accesses
// are: a distance that depends on a made-up number comes out large.
//
// Branches are ignored, so the results are good guesses and no more.
#pragma once

#include "link/arithmetic.h"

struct probe;

// `index` holds the thread's number.
struct probe *probe_create(const struct arithmetic *arithmetic, const struct variable *index);

// Each seed makes up other numbers.
void probe_run(struct probe *probe, unsigned seed, int64_t index);
int64_t probe_value(const struct probe *probe, const struct variable *variable);

bool probe_depends_on_index(const struct probe *probe, const struct variable *variable);
