#include "workload.h"

#include <stdio.h>

static void describe_costs(const workload *w) {
  double brief = w->brief_seconds * 1e6, longer = w->long_seconds * 1e6;
  switch (w->pattern) {
  case HEAVY_TAILED:
    printf("heavy-tailed from %.2f to %.0f us", brief, longer);
    break;
  case BIMODAL:
    printf("bimodal, %.2f or %.0f us", brief, longer);
    break;
  case CLUSTERED:
    printf("%.2f us with clusters of %d x %.0f us", brief, w->cluster, longer);
    break;
  case LONG_LAST:
    printf("%.2f us, but each round's last %d take %.0f us", brief, w->cluster, longer);
    break;
  case PHASED:
    printf("%d phases, %.2f then %.0f us", w->phases, brief, longer);
    break;
  case RISING:
    printf("rising to %.2f us", 2 * brief);
    break;
  default:
    printf("even, %.2f us", brief);
  }
  int sleeping = 0;
  for (int i = 0; i < w->count; i++)
    sleeping += w->items[i].seconds >= w->sleeps_from;
  if (sleeping)
    printf("; %d sleep", sleeping);
}

void describe(const workload *w) {
  printf(w->shape->text, w->size);
  printf("; %d threads; %d items, %d a %s; ", w->threads, w->count, w->items_per_round,
         w->region_per_round ? "region" : "round");
  describe_costs(w);
  if (w->serial_seconds)
    printf("; %.0f us serial", w->serial_seconds * 1e6);
  if (w->has_priorities)
    printf("; priorities");
  if (w->lock)
    printf("; 1 in %d holds %s for %.2f us", w->items_per_lock,
           w->lock == CRITICAL ? "a critical section" : "a lock", w->hold_seconds * 1e6);
  if (w->company == ALONE)
    printf("; alone");
  else if (w->company == SEVERAL_TEAMS)
    printf("; %d teams", w->copies);
  else
    printf("; beside a %s", w->company == SECOND_JOB ? "second job" : "busy process");
  printf("; ideally %.1f ms\n", w->estimated_seconds * 1e3);
}
