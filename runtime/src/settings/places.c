#include "settings/places.h"

#include "base/compiler.h"
#include "base/message.h"
#include "os/cpus.h"
#include "os/launcher.h"
#include "os/other_libgomp.h"
#include "settings/settings.h"

#include <sys/param.h>

static struct cpu_mask process_mask;
static int process_cpu_count;
static bool settings_chose_cpus;
static struct local_rank sharer;
static struct place_list places;
static int initial_place = -1;

#define WARN(...) (settings.affinity.is_quiet ? (void)0 : message_warn(NULL, __VA_ARGS__))

static bool binds_threads(void) { return settings.initial_icvs.proc_bind != BIND_FALSE; }

// Builds the default places if the settings name none that `allowed` has. Returns how many of
// their own it built.
static int build_or_default(struct place_list *list, const struct cpu_mask *allowed) {
  place_request_build(list, &settings.places, allowed, "");
  int built = list->count;
  if (built == 0 && binds_threads()) {
    struct place_request request = place_request_for_level(settings.affinity.granularity);
    place_request_build(list, &request, allowed, "");
  }
  return built;
}

// A mask within the first place is libgomp's doing. Any other is the program's own choice.
static void undo_binding_by_libgomp(void) {
  const struct cpu_mask *earlier = other_libgomp_earlier_mask(&process_mask);
  if (!earlier)
    return;
  struct place_list list = {0};
  build_or_default(&list, earlier);
  if (cpu_mask_is_within(&process_mask, &list.masks[0]))
    process_mask = *earlier;
  place_list_clear(&list);
}

// The kernel cuts a mask down to the CPUs that are online and in the process's cpuset.
static void take_every_cpu(void) {
  cpu_mask_fill(&process_mask);
  cpus_set_affinity(&process_mask);
  cpus_get_affinity(&process_mask);
  settings_chose_cpus = true;
}

static bool take_subset(void) {
  if (settings.leaves_masks_alone) {
    WARN("ignoring KMP_HW_SUBSET, since KMP_AFFINITY is disabled");
    return false;
  }
  if (!hardware_subset_apply(&settings.subset, &process_mask, "")) {
    WARN("ignoring KMP_HW_SUBSET: it asks for more of a unit than this process's %d CPUs have",
         cpu_mask_count(&process_mask));
    return false;
  }
  settings_chose_cpus = true;
  // A script that picks cores or more may have picked others for each rank.
  for (enum topology_level level = 0; level < TOPOLOGY_THREAD; level++)
    if (hardware_subset_names(&settings.subset, level))
      sharer = (struct local_rank){0, 1};
  return true;
}

bool places_choose_cpus(void) {
  cpus_get_process_affinity(&process_mask);
  if (binds_threads())
    undo_binding_by_libgomp();
  sharer = launcher_sharing_rank(cpu_mask_count(&process_mask));
  if (settings.affinity.ignores_mask && !settings.leaves_masks_alone)
    take_every_cpu();
  bool took_subset = settings.subset.is_set && take_subset();
  process_cpu_count = cpu_mask_count(&process_mask);
  return took_subset;
}

static NOINLINE void build_places(void) {
  const struct place_request *request = &settings.places;
  // Ranks that all made their places of the whole node would bind their threads to the same few
  // CPUs. A list or an offset already says where this rank belongs.
  struct place_list allowed = {0};
  *place_list_add(&allowed) = process_mask;
  if (sharer.count > 1 && request->source != PLACES_LISTED && request->offset == 0)
    place_request_keep_share(allowed.masks, sharer.index, sharer.count, "");
  int built = build_or_default(&places, allowed.masks);
  place_list_clear(&allowed);

  if (built < request->listed.count)
    WARN("%d of the %d listed places hold no CPU that this process may use; %s",
         request->listed.count - built, request->listed.count,
         built ? "leaving them out" : "using the default");
  else if (built == 0 && request->source != PLACES_NONE)
    WARN("this process has no core of the kind that OMP_PLACES names; using the default");
}

void places_create(void) {
  bool binds = binds_threads();
  if (places.count == 0 && (binds || settings.places.source != PLACES_NONE))
    build_places();
  initial_place = binds ? 0 : -1;
}

int places_count(void) { return places.count; }

const struct cpu_mask *places_mask(int place) {
  return place >= 0 && place < places.count ? &places.masks[place] : NULL;
}

const struct cpu_mask *places_process_mask(void) { return &process_mask; }

int places_process_cpu_count(void) { return process_cpu_count; }

int places_current_cpu_count(void) {
  if (settings_chose_cpus || places.count > 0)
    return process_cpu_count;
  struct cpu_mask mask;
  cpus_get_affinity(&mask);
  int count = cpu_mask_count(&mask);
  return MAX(count, process_cpu_count);
}

int places_sharing_ranks(void) { return sharer.count; }

void places_print(FILE *out) { place_list_print(out, &places); }

static void move_to_process_mask(void) {
  int error = cpus_set_affinity(&process_mask);
  if (error)
    WARN("cannot give a thread the process's CPUs: %s", strerrordesc_np(error));
}

struct placement places_enter_initial(void) {
  if (settings_chose_cpus)
    move_to_process_mask();
  return (struct placement){initial_place, 0, places.count};
}

void places_bind_thread(int place) {
  assert(place >= 0 && place < places.count);
  int error = cpus_set_affinity(&places.masks[place]);
  if (error)
    WARN("cannot bind a thread to place %d: %s", place, strerrordesc_np(error));
}

void places_unbind_thread(void) {
  struct cpu_mask mask;
  cpus_get_affinity(&mask);
  if (!settings.leaves_masks_alone && cpu_mask_is_narrower(&mask, &process_mask))
    move_to_process_mask();
}
