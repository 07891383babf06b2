// Turns a seed into a workload. It draws the parameters, and then adds items until a perfect
// scheduler on two cores would need the target time. A change here gives every seed a new meaning.
#include "bench.h"
#include "workload.h"

#include <math.h>

enum { CORES = 2 };
// A process that shares its CPUs needs several time slices to show how it fares.
static const double TARGET_SECONDS = 12e-3, TARGET_SECONDS_IN_COMPANY = 24e-3;
// Rough costs, which keep workloads of nearly empty items from growing too long.
static const double ITEM_SECONDS = 400e-9, SWITCH_SECONDS = 4e-6, SLEEP_SECONDS = 10e-6;
// A shorter sleep would be mostly timer slack.
static const double SHORTEST_SLEEP = 200e-6;

// SplitMix64, as a number from 0 up to 1.
static double fraction(uint64_t *random) {
  uint64_t bits = *random += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return ((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static bool chance(uint64_t *random, double probability) { return fraction(random) < probability; }
static int below(uint64_t *random, int limit) { return fraction(random) * limit; }

// Every order of magnitude is equally likely.
static double between(uint64_t *random, double least, double most) {
  return least * pow(most / least, fraction(random));
}

static int whole_between(uint64_t *random, int least, int most) {
  return between(random, least, most + 1);
}

static double target_seconds(const workload *w) {
  return w->company == ALONE ? TARGET_SECONDS : TARGET_SECONDS_IN_COMPANY;
}

static void draw_team(workload *w, uint64_t *random) {
  static const int sizes[] = {2, 2, 2, 2, 2, 2, 3, 4, 4, 8, 8, 16, 32, 64};
  w->threads = sizes[below(random, sizeof sizes / sizeof *sizes)];
  w->company = w->threads <= 8 && chance(random, 0.2) ? SEVERAL_TEAMS + below(random, 3) : ALONE;
  w->copies = w->company == SEVERAL_TEAMS ? 2 + below(random, MOST_COPIES - 1)
                                          : 1 + (w->company == SECOND_JOB);
}

static void draw_costs(workload *w, uint64_t *random) {
  // Only items that sleep can keep a large team busy on few cores.
  bool blocks = chance(random, w->threads > CORES ? 0.75 : 0.25);
  w->sleeps_from = blocks ? SHORTEST_SLEEP : INFINITY;
  // A runtime that adapts is most easily misled by nearly empty items with long ones among them.
  static const cost_pattern patterns[] = {EVEN,      HEAVY_TAILED, BIMODAL, BIMODAL, CLUSTERED,
                                          CLUSTERED, LONG_LAST,    PHASED,  RISING};
  w->pattern = patterns[below(random, sizeof patterns / sizeof *patterns)];
  w->long_seconds = between(random, fmax(2 * SHORTEST_SLEEP, w->threads * 25e-6), 4e-3);
  w->brief_seconds = between(random, 10e-9, chance(random, 0.4) ? 300e-9 : 100e-6);
  if (blocks && (w->pattern == EVEN || w->pattern == RISING))
    w->brief_seconds = w->long_seconds / 2;
  w->long_share = 0.4 + 0.55 * fraction(random);
  w->cluster = w->pattern == BIMODAL ? 1 : whole_between(random, 2, 2 * w->threads);
  w->phases = 2 + below(random, 5);
}

static workload draw_parameters(uint64_t *random) {
  workload w = {.shape = &shapes[below(random, shape_count)]};
  w.size = whole_between(random, fmax(w.shape->least_size, 1), fmax(w.shape->most_size, 1));
  w.has_priorities = w.shape->takes_priorities && chance(random, 0.2);
  draw_team(&w, random);
  draw_costs(&w, random);
  w.lock = chance(random, 0.2) ? CRITICAL + below(random, 2) : NO_LOCK;
  w.items_per_lock = whole_between(random, 1, 64);
  w.hold_seconds = between(random, 50e-9, 50e-6);
  w.region_per_round = chance(random, 0.4);
  w.serial_seconds = w.region_per_round && chance(random, 0.5) ? between(random, 5e-6, 1e-3) : 0;
  return w;
}

// What an item adds to the workload's time when all threads have something to do.
static double load_of(const workload *w, double seconds) {
  double cores = (CORES - 0.5 * (w->company == BUSY_PROCESS)) / w->copies;
  if (seconds >= w->sleeps_from)
    return seconds / w->threads + SLEEP_SECONDS / cores;
  return (seconds + ITEM_SECONDS) / cores;
}

// The time for every thread of the team to get a CPU once.
static double meeting_seconds(const workload *w) {
  int threads = w->threads * w->copies;
  return threads > CORES ? threads * SWITCH_SECONDS / CORES : ITEM_SECONDS;
}

typedef struct {
  uint64_t random;
  int left_in_cluster;
  double cluster_chance;
} cost_source;

static cost_source start_costs(const workload *w, uint64_t random) {
  double odds = w->long_share / (1 - w->long_share) * load_of(w, w->brief_seconds) /
                (load_of(w, w->long_seconds) * w->cluster);
  return (cost_source){.random = random, .cluster_chance = odds / (1 + odds)};
}

// `progress` goes from 0 to 1 over the workload's time, and `place` over a round's items.
static double next_cost(const workload *w, cost_source *source, double progress, double place) {
  double jitter = 0.75 + fraction(&source->random) / 2;
  switch (w->pattern) {
  case HEAVY_TAILED: // Pareto's distribution, with an index of 1
    return fmin(w->brief_seconds / (1 - fraction(&source->random)), w->long_seconds);
  case BIMODAL:
  case CLUSTERED:
    if (!source->left_in_cluster && chance(&source->random, source->cluster_chance))
      source->left_in_cluster = w->cluster;
    if (!source->left_in_cluster)
      return jitter * w->brief_seconds;
    source->left_in_cluster--;
    return jitter * w->long_seconds;
  case LONG_LAST:
    return jitter *
           ((1 - place) * w->items_per_round < w->cluster ? w->long_seconds : w->brief_seconds);
  case PHASED:
    return jitter * ((int)(progress * w->phases) % 2 ? w->long_seconds : w->brief_seconds);
  case RISING:
    return 2 * place * w->brief_seconds;
  default:
    return jitter * w->brief_seconds;
  }
}

// The cells of the item at `index` in its round. Without depend clauses they serve the estimate.
static item link_item(const workload *w, ordering order, int index, uint64_t *random) {
  int size = w->size, column = index % size, line = index / size;
  item it = {.writes = index, .reads = {NO_CELL, NO_CELL}};
  switch (order) {
  case IN_CHUNKS:
    it.writes = line;
    break;
  case IN_SHARES:
    it.writes = index * w->threads / w->items_per_round;
    break;
  case CHAINS_IN_TURN:
    it.writes = column;
    break;
  case CHAINS_ONE_BY_ONE:
    it.writes = index * size / w->items_per_round;
    break;
  case WAVEFRONT:
    if (line)
      it.reads[0] = index - size;
    if (column)
      it.reads[line > 0] = index - 1;
    break;
  case STENCIL: // two lines of cells, used in turn
    it.writes = line % 2 * size + column;
    it.reads[0] = !(line % 2) * size + column;
    it.reads[1] = !(line % 2) * size + (column + 1) % size;
    break;
  case FANS:
    it.writes = index % (size + 1);
    it.reads[0] = it.writes ? 0 : NO_CELL;
    break;
  case RANDOM_CELLS: // three different ones
    it.writes = below(random, size);
    it.reads[0] = (it.writes + 1 + below(random, size / 2 - 1)) % size;
    it.reads[1] = (it.writes + size / 2 + below(random, size / 2)) % size;
    break;
  default:
    break;
  }
  return it;
}

// When the last writer and the last reader of a cell would end, given unlimited threads.
typedef struct {
  double written, read;
} cell_times;

static double earliest_end(const item *it, cell_times *cells, double round_start) {
  double start = fmax(round_start, fmax(cells[it->writes].written, cells[it->writes].read));
  for (int i = 0; i < 2 && it->reads[i] != NO_CELL; i++)
    start = fmax(start, cells[it->reads[i]].written);
  double end = cells[it->writes].written = start + it->seconds;
  for (int i = 0; i < 2 && it->reads[i] != NO_CELL; i++)
    cells[it->reads[i]].read = fmax(cells[it->reads[i]].read, end);
  return end;
}

// A round takes as long as its load or its longest path, whichever is more.
static void add_items(workload *w, ordering order, uint64_t random) {
  cell_times *cells = allocate(MOST_ITEMS * sizeof *cells);
  cost_source costs = start_costs(w, ~random);
  double target = target_seconds(w), elapsed = 0, round_start = 0, load = 0;
  for (w->count = 0; w->count < MOST_ITEMS && elapsed < target; w->count++) {
    int index = w->count % w->items_per_round;
    if (index == 0) {
      round_start = elapsed + w->serial_seconds + meeting_seconds(w);
      load = 0;
    }
    item it = link_item(w, order, index, &random);
    it.seconds = next_cost(w, &costs, elapsed / target, (index + 0.5) / w->items_per_round);
    it.priority = w->has_priorities ? below(&random, HIGHEST_PRIORITY + 1) : 0;
    it.takes_lock = w->lock && !below(&random, w->items_per_lock);
    load += load_of(w, it.seconds) + it.takes_lock * w->hold_seconds * w->copies;
    load += order == IN_TURN ? meeting_seconds(w) : 0;
    elapsed = fmax(elapsed, fmax(round_start + load, earliest_end(&it, cells, round_start)));
    w->items[w->count] = it;
  }
  w->estimated_seconds = elapsed;
  free(cells);
}

static int draw_items_per_round(workload *w, uint64_t *random) {
  if (w->shape->has_short_rounds)
    return w->size * w->threads;
  // A trial shows about how many items there will be.
  w->items_per_round = 4 * w->threads;
  add_items(w, UNORDERED, *random);
  int most = fmax(4 * w->count, w->threads);
  return fmin(chance(random, 0.3) ? most : whole_between(random, w->threads, most), MOST_ITEMS);
}

workload generate(uint64_t seed) {
  uint64_t random = seed;
  workload w = draw_parameters(&random);
  w.items = allocate(MOST_ITEMS * sizeof *w.items);
  w.cells = allocate(MOST_ITEMS * sizeof *w.cells);
  w.items_per_round = draw_items_per_round(&w, &random);
  add_items(&w, w.shape->order, random);
  // Part of a round would not have the shape that the description promises.
  while (w.count < w.items_per_round) {
    w.items_per_round /= 2;
    add_items(&w, w.shape->order, random);
  }
  return w;
}

void discard(workload *w) {
  free(w->items);
  free(w->cells);
}
