/* Tomte's extensions for devices. They are in libomptarget. */
#ifndef TOMTE_OFFLOAD_H
#define TOMTE_OFFLOAD_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct tomte_launch_limits {
  int threads;                 /* in one team */
  int teams;                   /* of that many threads */
  size_t dynamic_shared_bytes; /* for one team */
};

/* What the device allows any kernel at best. Returns 0, or -1 if there is no such device. */
int tomte_get_device_limits(int device_num, struct tomte_launch_limits *limits);

/* The next target region that this thread meets maps nothing and does not run. Instead it fills in
 * the limits of its own kernel on its device. It must not have a nowait clause, or an if clause
 * that is false. NULL withdraws the request. */
void tomte_probe_next_region(struct tomte_launch_limits *limits);

#ifdef __cplusplus
}
#endif

#endif
