// gcc's target constructs. They always run on the host, where there is nothing to map: only
// dependences and firstprivate variables remain.
#include "abi/api/devices.h"
#include "abi/gomp/gomp.h"
#include "base/message.h"
#include "task/submit.h"
#include "team/league.h"
#include "tool/regions.h"

#include <string.h>

enum { FLAG_NOWAIT = 1 };

// Compiled code passes the second for a false `if` clause and for omp_initial_device.
enum { NO_DEVICE_CLAUSE = -1, HOST_DEVICE = -2 };

#define MAP_LIST UNUSED size_t count, UNUSED void **addresses, UNUSED const size_t *sizes

static void check_fallback_is_allowed(int device) {
  thread_current();
  if (device == HOST_DEVICE)
    return;
  bool by_default = device == NO_DEVICE_CLAUSE || device == DEFAULT_DEVICE_OF_GCC;
  if (by_default)
    device = current_icvs()->default_device;
  if (device_is_invalid_constant(device))
    message_fatal(NULL, "target: the device number is omp_invalid_device");
  if (settings.offload.policy != OFFLOAD_MANDATORY)
    return;
  // The default device starts as 0, which is the host's number where there is no other device.
  if (!device_is_host(device) || (by_default && !device_default_was_chosen()))
    message_fatal(NULL, "target: OMP_TARGET_OFFLOAD is mandatory, but Tomte runs gcc's target "
                        "constructs only on the host; build with clang to offload");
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
static int thread_limit_in(void *const *arguments) {
  enum { DEVICE_MASK = 0x7f, VALUE_FOLLOWS = 0x80, ID_MASK = 0xff00, THREAD_LIMIT = 0x200 };
  while (arguments && *arguments) {
    intptr_t word = (intptr_t)*arguments++;
    intptr_t value = word & VALUE_FOLLOWS ? (intptr_t)*arguments++ : word >> 16;
    if ((word & (DEVICE_MASK | ID_MASK)) == THREAD_LIMIT)
      return (int)MIN(value, INT32_MAX);
  }
  return 0;
}

// A map's kind is in the low byte, and the logarithm of its alignment in the high one.
enum { KIND_MASK = 0xff, KIND_FIRSTPRIVATE = 0x0c, KIND_ATTACH = 0x50 };

static size_t alignment_of(unsigned short kind) { return (size_t)1 << (kind >> 8); }

// An absent optional argument and an unallocated array have no address.
static bool is_firstprivate(unsigned short kind, const void *address) {
  return (kind & KIND_MASK) == KIND_FIRSTPRIVATE && address;
}

// gfortran passes a firstprivate array with a descriptor as three items: the descriptor, the data,
// and an attachment. That one's address is the descriptor's slot in `addresses`, and its size is
// the word of the descriptor that must point to the copy. Other attachments need nothing here.
static void attach_copy(struct target_region *region, size_t item, void **addresses,
                        const size_t *sizes) {
  size_t slot = ((uintptr_t)addresses[item] - (uintptr_t)addresses) / sizeof *addresses;
  if (slot < item)
    ((void **)region->addresses[slot])[sizes[item]] = region->addresses[item - 1];
}

EXPORT void GOMP_target_ext(int device, gomp_function *function, MAP_LIST,
                            const unsigned short *kinds, unsigned flags, void **depend,
                            void **arguments) {
  check_fallback_is_allowed(device);
  ENTRY_SCOPE();
  size_t copies_offset = sizeof(struct target_region) + count * sizeof(void *);
  size_t bytes = copies_offset;
  for (size_t i = 0; i < count; i++)
    if (is_firstprivate(kinds[i], addresses[i]))
      bytes += sizes[i] + alignment_of(kinds[i]);

  struct thread *thread = thread_self;
  struct task *task = task_create(thread, 0, (union task_entry){.plain = run_region}, bytes, 1);
  OBSERVE_TASK(task, tool_task_declare(task, ompt_task_target));
  struct target_region *region = task->data;
  region->function = function;
  region->thread_limit = thread_limit_in(arguments);
  uintptr_t copy = (uintptr_t)region + copies_offset;
  for (size_t i = 0; i < count; i++) {
    region->addresses[i] = addresses[i];
    if (is_firstprivate(kinds[i], addresses[i])) {
      copy = round_up(copy, alignment_of(kinds[i]));
      region->addresses[i] = memcpy((void *)copy, addresses[i], sizes[i]);
      copy += sizes[i];
    } else if ((kinds[i] & KIND_MASK) == KIND_ATTACH && i > 0 &&
               is_firstprivate(kinds[i - 1], addresses[i - 1])) {
      attach_copy(region, i, addresses, sizes);
    }
  }
  struct dependence_buffer buffer;
  submit_general(thread, task, gomp_decode_dependences(&buffer, depend), !(flags & FLAG_NOWAIT));
  dependence_buffer_close(&buffer);
}

EXPORT void GOMP_target_update_ext(int device, MAP_LIST, UNUSED const unsigned short *kinds,
                                   unsigned flags, void **depend) {
  check_fallback_is_allowed(device);
  ENTRY(gomp_empty_task(depend, !(flags & FLAG_NOWAIT)));
}
ALIAS(GOMP_target_enter_exit_data, GOMP_target_update_ext);

EXPORT void GOMP_target_data_ext(int device, MAP_LIST, UNUSED const unsigned short *kinds) {
  check_fallback_is_allowed(device);
}

EXPORT void GOMP_target_end_data(void) {}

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

// The forms of gcc 4.9 and 5.
EXPORT void GOMP_target(int device, gomp_function *function, UNUSED const void *table, MAP_LIST,
                        UNUSED const unsigned char *kinds) {
  check_fallback_is_allowed(device);
  ENTRY(league_run_target(thread_self, -1, 0, function, (void *)addresses));
}

EXPORT void GOMP_target_data(int device, UNUSED const void *table, MAP_LIST,
                             UNUSED const unsigned char *kinds) {
  check_fallback_is_allowed(device);
}
ALIAS(GOMP_target_update, GOMP_target_data);

// The host has no foreign runtime, so every object is omp_interop_none.
EXPORT void GOMP_interop(int device, int init_count, void ***init, UNUSED const int *types,
                         UNUSED const char **preferences, UNUSED int use_count, UNUSED void **use,
                         int destroy_count, void ***destroy, unsigned flags, void **depend) {
  if (init_count > 0)
    check_fallback_is_allowed(device);
  GOMP_ENTRY();
  gomp_empty_task(depend, !(flags & FLAG_NOWAIT));
  for (int i = 0; i < init_count; i++)
    *init[i] = NULL;
  for (int i = 0; i < destroy_count; i++)
    *destroy[i] = NULL;
}

EXPORT void GOMP_offload_register(UNUSED const void *table, UNUSED int type,
                                  UNUSED const void *image) {
  settings_load();
  message_warn(NULL, "this program holds GPU code built by gcc, which Tomte cannot run; its target "
                     "regions will run on the host");
}

EXPORT void GOMP_offload_register_ver(UNUSED unsigned version, const void *table, int type,
                                      const void *image) {
  GOMP_offload_register(table, type, image);
}

// Nothing was kept of the image.
EXPORT void GOMP_offload_unregister(UNUSED const void *table, UNUSED int type,
                                    UNUSED const void *image) {}
EXPORT void GOMP_offload_unregister_ver(UNUSED unsigned version, UNUSED const void *table,
                                        UNUSED int type, UNUSED const void *image) {}
