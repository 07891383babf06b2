// Describing where a thread runs, in the format of affinity-format-var or a given one.
#pragma once

#include <stddef.h>

struct thread;

void affinity_set_format(const char *format);
// These two return text for the caller to free. A NULL or empty `format` is the ICV's.
char *affinity_get_format(void);
char *affinity_capture(const struct thread *thread, const char *format);
void affinity_display(const struct thread *thread, const char *format);

// For OMP_DISPLAY_AFFINITY: each member of a team calls it once it is in its place.
void affinity_display_if_changed(void);

// In the child of a fork.
void affinity_after_fork(void);
