// Which place each member of a team gets.
#include "settings/places.h"

// `items` are cut into `parts` runs, the first few of which are longer by one.
static int start_of_part(int items, int parts, int part) {
  int longer = items % parts;
  return part * (items / parts) + (part < longer ? part : longer);
}

static int part_holding(int items, int parts, int item) {
  int length = items / parts;
  int longer = items % parts;
  return item < longer * (length + 1) ? item / (length + 1) : (item - longer) / length;
}

static struct placement spread_over_partition(struct placement primary, int team_size,
                                              int thread_num) {
  int primary_part = part_holding(primary.count, team_size, primary.place - primary.first);
  int part = (primary_part + thread_num) % team_size;
  int start = start_of_part(primary.count, team_size, part);
  int end = start_of_part(primary.count, team_size, part + 1);
  int first = primary.first + start;
  return (struct placement){thread_num == 0 ? primary.place : first, first, end - start};
}

struct placement places_assign(struct placement primary, enum proc_bind policy, int team_size,
                               int thread_num) {
  assert(thread_num >= 0 && thread_num < team_size);
  if (policy == BIND_FALSE || primary.count == 0)
    return primary;
  if (primary.place < 0)
    primary.place = primary.first;
  if (policy == BIND_PRIMARY)
    return primary;
  if (policy == BIND_SPREAD && team_size <= primary.count)
    return spread_over_partition(primary, team_size, thread_num);

  bool in_runs = policy != BIND_TRUE && team_size > primary.count;
  int steps = in_runs ? part_holding(team_size, primary.count, thread_num) : thread_num;
  int place = primary.first + (primary.place - primary.first + steps) % primary.count;
  if (policy == BIND_SPREAD)
    return (struct placement){place, place, 1};
  return (struct placement){place, primary.first, primary.count};
}
