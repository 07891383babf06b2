#include "settings/places.h"

#include "base/message.h"
#include "os/cpus.h"
#include "os/launcher.h"
#include "os/other_libgomp.h"
#include "settings/place_list.h"

#include <string.h>
#include <unistd.h>

static struct cpu_mask process_mask;
static int process_cpu_count;
static struct place_list places;
static int initial_place = -1;
static struct local_rank sharer;

void places_note_process_mask(void) {
  cpus_get_affinity(&process_mask);
  other_libgomp_widen(&process_mask);
  process_cpu_count = cpu_mask_count(&process_mask);
  sharer = launcher_local_rank();
  // A narrower mask is the launcher's doing, and nothing says who else has it.
  if (sharer.count > 1 && process_cpu_count < sysconf(_SC_NPROCESSORS_ONLN))
    sharer = (struct local_rank){0, 1};
}

int places_sharing_ranks(void) { return sharer.count; }

// Ranks that all made their places of the whole node would bind their threads to the same few CPUs.
static int build_places(const struct place_request *request) {
  struct cpu_mask allowed = process_mask;
  if (sharer.count > 1 && request->source != PLACES_NONE && request->source != PLACES_LISTED)
    place_list_keep_share(&allowed, sharer.index, sharer.count, "");
  return place_list_build(&places, request, &allowed, "");
}

void places_create(const struct place_request *request, bool bind_initial_threads) {
  static const struct place_request cores = {
      .source = PLACES_BY_LEVEL, .level = TOPOLOGY_CORE, .limit = MAX_PLACES, .stride = 1};
  if (places.count == 0) {
    int dropped = build_places(request);
    if (dropped > 0)
      message_warn(NULL, "%d of the %d listed places hold no CPU that this process may use; %s",
                   dropped, request->listed.count,
                   places.count ? "leaving them out" : "using the default");
  }
  if (places.count == 0 && bind_initial_threads)
    build_places(&cores);
  initial_place = bind_initial_threads ? 0 : -1;
}

int places_count(void) { return places.count; }

const struct cpu_mask *places_mask(int place) {
  return place >= 0 && place < places.count ? &places.masks[place] : NULL;
}

const struct cpu_mask *places_process_mask(void) { return &process_mask; }

int places_process_cpu_count(void) { return process_cpu_count; }

void places_print(FILE *out) { place_list_print(out, &places); }

struct placement places_initial(void) { return (struct placement){initial_place, 0, places.count}; }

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

void places_bind_thread(int place) {
  int error = cpus_set_affinity(&places.masks[place]);
  if (error)
    message_warn(NULL, "cannot bind a thread to place %d: %s", place, strerror(error));
}

void places_unbind_thread(void) {
  int error = cpus_set_affinity(&process_mask);
  if (error)
    message_warn(NULL, "cannot give a thread the process's CPUs back: %s", strerror(error));
}
