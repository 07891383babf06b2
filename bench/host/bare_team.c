#include "bare_team.h"

#include "bench.h"
#include "neighbour.h"

#include <math.h>
#include <pthread.h>

flag go, arrived[CPU_SETSIZE];
int members;
long repetitions;
static cpu_set_t cpus;
static void (*body)(int member);

// Two spinning threads that started on one CPU would take turns by time slices.
static void keep_to_own_cpu(int member) {
  int cpu = -1;
  for (int found = 0; found <= member; found += CPU_ISSET(cpu, &cpus))
    cpu++;
  keep_to_cpu(cpu);
}

static void *start_member(void *own) {
  keep_to_own_cpu((flag *)own - arrived);
  body((flag *)own - arrived);
  return NULL;
}

void run_team(void (*member_body)(int), long count) {
  pthread_t threads[CPU_SETSIZE];
  CHECK(!sched_getaffinity(0, sizeof cpus, &cpus));
  members = CPU_COUNT(&cpus), repetitions = count, body = member_body;
  publish(&go, 0);
  for (int i = 0; i < members; i++)
    publish(&arrived[i], 0);
  for (int i = 1; i < members; i++)
    CHECK(!pthread_create(&threads[i], NULL, start_member, &arrived[i]));
  start_member(arrived);
  for (int i = 1; i < members; i++)
    pthread_join(threads[i], NULL);
  CHECK(!sched_setaffinity(0, sizeof cpus, &cpus));
}

enum { LAPS_PER_BATCH = 32, BATCHES = 16 };
static double quickest_batch;

static void pass_line_round(int member) {
  for (long lap = 0; lap < repetitions;) {
    double start = now();
    for (int i = 0; i < LAPS_PER_BATCH; i++, lap++) {
      wait_for(&go, lap * members + member);
      publish(&go, lap * members + member + 1);
    }
    if (member == 0)
      quickest_batch = fmin(quickest_batch, now() - start);
  }
}

// The quickest batch counts, since the runtime's own threads may still be spinning.
static double seconds_per_hand_over(void) {
  quickest_batch = INFINITY;
  run_team(pass_line_round, BATCHES * LAPS_PER_BATCH);
  return quickest_batch / LAPS_PER_BATCH / members;
}

__attribute__((constructor)) static void offer_probe(void) { line_probe = seconds_per_hand_over; }
