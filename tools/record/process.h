// What all the threads of a process share: its record, and whether it is being recorded.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// After log_open.
void process_begin(int cpus);
void process_end(void);

// While paused, activities that begin are not recorded.
void process_pause(bool pauses);
bool process_is_paused(void);

// One of the program's own threads enters (+1) or leaves (-1) its outermost construct.
void process_count_leaders(int change, int64_t now);
// Counts the threads that are in regions. Returns how many there now are.
int process_count_threads(int change);
int process_cpus(void);
