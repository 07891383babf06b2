// What front ends have stated about the bodies of deferred target tasks, by their code addresses.
// These are the answers to libomp's questions; see offload_hooks in tomte_link.h.
#pragma once

#include <stdbool.h>

// Whenever this body runs, it does nothing but hand one construct to this library.
void task_bodies_declare(const void *body);

bool task_bodies_only_submits(const void *body, int device);
bool task_bodies_claim_first_run(const void *body);
// For when code is unloaded, and other code may get its addresses.
void task_bodies_forget(void);
