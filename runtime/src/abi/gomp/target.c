// gcc's target constructs. Each is offered to the offload library, if the program has an image.
// On the host there is nothing to map: only dependences and firstprivate variables remain.
#include "abi/api/devices.h"
#include "abi/gomp/gomp.h"
#include "base/message.h"
#include "os/gcc_images.h"
#include "task/submit.h"
#include "team/league.h"
#include "tool/regions.h"

#include <string.h>

enum { FLAG_NOWAIT = 1, FLAG_EXIT = 2 };

#define MAP_LIST UNUSED size_t count, UNUSED void **addresses, UNUSED const size_t *sizes

static void check_fallback_is_allowed(int device) {
  thread_current();
  if (device == GCC_HOST_DEVICE)
    return;
  bool by_default = device == GCC_NO_DEVICE_CLAUSE || device == DEFAULT_DEVICE_OF_GCC;
  if (by_default)
    device = current_icvs()->default_device;
  if (device_is_invalid_constant(device))
    message_fatal(NULL, "target: the device number is omp_invalid_device");
  if (settings.offload.policy != OFFLOAD_MANDATORY)
    return;
  // The default device starts as 0, which is the host's number where there is no other device.
  if (!device_is_host(device) || (by_default && !device_default_was_chosen()))
    message_fatal(NULL, "target: OMP_TARGET_OFFLOAD is mandatory, but gcc compiled this construct "
                        "for no device; build it with -foffload=nvptx-none");
}

// False if the construct is left to the host.
static bool offload(const struct gcc_construct *construct) {
  const struct gcc_front_end *front_end = gcc_images_front_end();
  if (!front_end)
    check_fallback_is_allowed(construct->device);
  return front_end && front_end->run(construct);
}

// The state that a tool sees during the call, which waits only with a device and without nowait.
static ompt_state_t state_if_offloaded(ompt_state_t state, unsigned flags) {
  return gcc_images_front_end() && !(flags & FLAG_NOWAIT) ? state : ompt_state_work_serial;
}

// The data of a target task. The copies of the firstprivate variables follow.
struct target_region {
  gomp_function *function;
  int thread_limit;
  void *addresses[];
};

static void run_region(void *data) {
  struct target_region *region = data;
  league_run_target(thread_self, -1, region->thread_limit, region->function,
                    (void *)region->addresses);
}

// Each argument is a word with a device, an id and a small value, or with a value in the next word.
static void read_clauses(struct gcc_construct *construct, void *const *arguments) {
  enum { DEVICE_MASK = 0x7f, VALUE_FOLLOWS = 0x80, ID_MASK = 0xff00 };
  enum { NUM_TEAMS = 0x100, THREAD_LIMIT = 0x200 };
  while (arguments && *arguments) {
    intptr_t word = (intptr_t)*arguments++;
    intptr_t value = word & VALUE_FOLLOWS ? (intptr_t)*arguments++ : word >> 16;
    if ((word & (DEVICE_MASK | ID_MASK)) == NUM_TEAMS)
      construct->teams = (int)MIN(value, INT32_MAX);
    if ((word & (DEVICE_MASK | ID_MASK)) == THREAD_LIMIT)
      construct->thread_limit = (int)MIN(value, INT32_MAX);
  }
}

static void run_on_host(const struct gcc_construct *construct) {
  const struct gcc_maps *maps = &construct->maps;
  size_t copies_offset = sizeof(struct target_region) + maps->count * sizeof(void *);
  size_t bytes = copies_offset;
  for (size_t i = 0; i < maps->count; i++)
    if (gcc_map_is_firstprivate(maps, i))
      bytes += maps->sizes[i] + gcc_map_alignment(maps, i);

  struct thread *thread = thread_self;
  struct task *task = task_create(thread, 0, (union task_entry){.plain = run_region}, bytes, 1);
  OBSERVE_TASK(task, tool_task_declare(task, ompt_task_target));
  struct target_region *region = task->data;
  region->function = construct->region;
  region->thread_limit = construct->thread_limit;
  uintptr_t copy = (uintptr_t)region + copies_offset;
  for (size_t i = 0; i < maps->count; i++) {
    region->addresses[i] = maps->addresses[i];
    size_t descriptor = gcc_map_private_descriptor(maps, i);
    if (gcc_map_is_firstprivate(maps, i)) {
      copy = round_up(copy, gcc_map_alignment(maps, i));
      region->addresses[i] = memcpy((void *)copy, maps->addresses[i], maps->sizes[i]);
      copy += maps->sizes[i];
    } else if (descriptor != i && maps->addresses[i - 1]) {
      ((void **)region->addresses[descriptor])[maps->sizes[i]] = region->addresses[i - 1];
    }
  }
  struct dependence_buffer buffer;
  submit_general(thread, task, gomp_decode_dependences(&buffer, construct->depend),
                 !construct->nowait);
  dependence_buffer_close(&buffer);
}

EXPORT void GOMP_target_ext(int device, gomp_function *function, MAP_LIST,
                            const unsigned short *kinds, unsigned flags, void **depend,
                            void **arguments) {
  GOMP_ENTRY(.body = function, .state = state_if_offloaded(ompt_state_wait_target, flags));
  struct gcc_construct construct = {GCC_TARGET,          device, {count, addresses, sizes, kinds},
                                    flags & FLAG_NOWAIT, depend, .region = function};
  read_clauses(&construct, arguments);
  if (!offload(&construct))
    run_on_host(&construct);
}

static void run_data_construct(enum gcc_construct_kind kind, int device, struct gcc_maps maps,
                               unsigned flags, void **depend) {
  gcc_images_anticipate();
  if (!offload(&(struct gcc_construct){kind, device, maps, flags & FLAG_NOWAIT, .depend = depend}))
    gomp_empty_task(depend, !(flags & FLAG_NOWAIT));
}

EXPORT void GOMP_target_update_ext(int device, MAP_LIST, const unsigned short *kinds,
                                   unsigned flags, void **depend) {
  GOMP_ENTRY(.state = state_if_offloaded(ompt_state_wait_target_update, flags));
  run_data_construct(GCC_UPDATE, device, (struct gcc_maps){count, addresses, sizes, kinds}, flags,
                     depend);
}

EXPORT void GOMP_target_enter_exit_data(int device, MAP_LIST, const unsigned short *kinds,
                                        unsigned flags, void **depend) {
  GOMP_ENTRY(.state = state_if_offloaded(ompt_state_wait_target_map, flags));
  run_data_construct(flags & FLAG_EXIT ? GCC_EXIT_DATA : GCC_ENTER_DATA, device,
                     (struct gcc_maps){count, addresses, sizes, kinds}, flags, depend);
}

EXPORT void GOMP_target_data_ext(int device, MAP_LIST, const unsigned short *kinds) {
  GOMP_ENTRY(.state = state_if_offloaded(ompt_state_wait_target_map, 0));
  run_data_construct(GCC_DATA, device, (struct gcc_maps){count, addresses, sizes, kinds}, 0, NULL);
}

EXPORT void GOMP_target_end_data(void) {
  if (gcc_images_front_end())
    ENTRY(gcc_images_front_end()->end_data(), .state = ompt_state_wait_target_map);
}

EXPORT void *GOMP_target_map_indirect_ptr(void *function) { return function; }

// Compiled code runs the body of teams for as long as this returns true.
EXPORT bool GOMP_teams4(unsigned fewest, unsigned most, unsigned thread_limit, bool first) {
  GOMP_ENTRY(.program_runs_region = true);
  bool has_team = league_step(thread_self, (int)(fewest ? fewest : most), (int)thread_limit, first);
  const struct contention_group *group = thread_self->member->team->contention_group;
  OBSERVE(tool_league_step(group->team_number + !has_team, group->league_size));
  return has_team;
}

// Before gcc 12 the body ran once.
EXPORT void GOMP_teams(UNUSED unsigned size, unsigned thread_limit) {
  league_step(thread_current(), 1, (int)thread_limit, true);
}

// The forms of gcc 4.9 and 5, which always run on the host.
EXPORT void GOMP_target(int device, gomp_function *function, UNUSED const void *table, MAP_LIST,
                        UNUSED const unsigned char *kinds) {
  check_fallback_is_allowed(device);
  ENTRY(league_run_target(thread_self, -1, 0, function, (void *)addresses));
}

EXPORT void GOMP_target_data(int device, UNUSED const void *table, MAP_LIST,
                             UNUSED const unsigned char *kinds) {
  check_fallback_is_allowed(device);
  (void)offload(&(struct gcc_construct){GCC_DATA, .device = GCC_HOST_DEVICE});
}

EXPORT void GOMP_target_update(int device, UNUSED const void *table, MAP_LIST,
                               UNUSED const unsigned char *kinds) {
  check_fallback_is_allowed(device);
}

static void *create_interop(int device, int types) {
  enum { TARGETSYNC = 2 };
  // Here the lack of a clause is omp_default_device.
  if (device == omp_initial_device)
    device = GCC_HOST_DEVICE;
  if (gcc_images_front_end())
    return gcc_images_front_end()->create_interop(device, types & TARGETSYNC);
  check_fallback_is_allowed(device);
  return NULL;
}

// The host has no foreign runtime, so its objects are omp_interop_none. With those the construct is
// an empty task. With any other it does its work at once, even with nowait.
EXPORT void GOMP_interop(int device, int init_count, void ***init, const int *types,
                         UNUSED const char **preferences, int use_count, void **use,
                         int destroy_count, void ***destroy, unsigned flags, void **depend) {
  GOMP_ENTRY();
  const struct gcc_front_end *front_end = gcc_images_front_end();
  gomp_empty_task(depend, front_end || !(flags & FLAG_NOWAIT));
  for (int i = 0; i < init_count; i++)
    *init[i] = create_interop(device, types ? types[i] : 0);
  for (int i = 0; front_end && i < use_count; i++)
    front_end->use_interop(use[i]);
  for (int i = 0; i < destroy_count; i++) {
    if (front_end)
      front_end->destroy_interop(*destroy[i]);
    *destroy[i] = NULL;
  }
}
