// A generated workload: a list of items of work, and the OpenMP construct that runs them.
//
// The items are cut into rounds. A round is one use of the construct, and ends before the next
// begins, so whatever a runtime learns in one round meets different costs in the next.
#ifndef TOMTE_BENCH_WORKLOAD_H
#define TOMTE_BENCH_WORKLOAD_H

#include <omp.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_ITEMS = 1 << 17, MOST_COPIES = 4, NO_CELL = -1, HIGHEST_PRIORITY = 3 };

typedef struct {
  float seconds;
  // Indices of the cells that its task depends on. The second read is used only with the first.
  int writes, reads[2];
  uint8_t priority;
  bool takes_lock;
  uint8_t runs; // counted while the workload runs
} item;

typedef struct {
  int begin, end;
} range;

// Which items of a round must follow which. `size` is the workload's.
typedef enum {
  UNORDERED,
  IN_CHUNKS,         // one thread runs `size` neighbours in a row
  IN_SHARES,         // one thread may run a whole team member's share in a row
  IN_TURN,           // each item ends with a hand-over to the next
  OWN_CELLS,         // from here on, the order is given by depend clauses
  CHAINS_IN_TURN,    // `size` chains, a link of each at a time
  CHAINS_ONE_BY_ONE, // `size` chains, all links of one before the next
  WAVEFRONT,         // lines of `size`
  STENCIL,           // lines of `size`, each item after two of the line before
  FANS,              // a writer, then `size` readers, and again
  RANDOM_CELLS,      // any of `size` cells
} ordering;

typedef struct workload workload;

typedef struct {
  const char *text; // "family: what it does", where %d is the workload's size
  ordering order;
  int least_size, most_size;
  // One of these two. `region` opens a parallel region and runs whole rounds in it. `round` is
  // called by one thread of a team, and returns when the round is complete.
  void (*region)(workload *, range);
  void (*round)(workload *, range);
  bool takes_priorities;
  bool has_short_rounds; // of `size` items for each thread
} shape;

extern const shape shapes[];
extern const int shape_count;

typedef enum { EVEN, HEAVY_TAILED, BIMODAL, CLUSTERED, LONG_LAST, PHASED, RISING } cost_pattern;
typedef enum { NO_LOCK, CRITICAL, OMP_LOCK } lock_kind;
typedef enum { ALONE, SEVERAL_TEAMS, SECOND_JOB, BUSY_PROCESS } company;

struct workload {
  const shape *shape;
  int size, threads, items_per_round;
  bool has_priorities;

  cost_pattern pattern;
  double brief_seconds, long_seconds;
  double long_share;  // of the time, where long items are scattered among brief ones
  int cluster;        // long items come so many in a row
  int phases;         // of brief and of long items, in turn
  double sleeps_from; // anything this long blocks instead of computing

  lock_kind lock;
  int items_per_lock;
  double hold_seconds;

  bool region_per_round;
  double serial_seconds; // before each region

  company company;
  int copies; // teams that each run all the items, in this process or in two

  double estimated_seconds; // on two cores, with a perfect scheduler
  item *items;
  int count;

  // What a run writes, apart from the fields above, which every thread reads.
  uint64_t *cells;
  _Alignas(128) omp_lock_t omp_lock;
  long times_locked;
};

// The same seed gives the same workload on every machine.
workload generate(uint64_t seed);
void discard(workload *w);
// Prints one line.
void describe(const workload *w);

// Runs all the items once, on a team of its own.
void run(workload *w);
// Ends the process with status 1 unless the run did what a serial one would.
void check_results(const workload *w);

#endif
