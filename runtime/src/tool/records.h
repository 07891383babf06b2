// What is known about the threads, regions and tasks of an observed process. Only tool/ uses these.
//
// A thread's tasks form a stack, from `current` through `below`. The thread alone changes it. Its
// own signal handlers may walk it at any moment, so a record is filled in before it is pushed. The
// stall report walks it from another thread, and reads the atomic fields only. It may meet a
// record that has been reused, but never one that has been freed.
#pragma once

#include "state/dependence.h"
#include "state/team.h"
#include "tool/hook.h"

// A release store and an acquire load, for the fields that the stall report reads.
#define SHOW(field, value) atomic_store_explicit(&(field), value, memory_order_release)
#define PEEK(field) atomic_load_explicit(&(field), memory_order_acquire)

// A place in the program.
struct site {
  const void *_Atomic return_address;
  const char *_Atomic location;
};

static inline void site_set(struct site *site, const void *return_address, const char *location) {
  SHOW(site->return_address, return_address);
  SHOW(site->location, location);
}

static inline void site_copy(struct site *to, const struct site *from) {
  site_set(to, PEEK(from->return_address), PEEK(from->location));
}

// A task's frames reach from that of its body to that of the entry point that it is in. Tools read
// the flags even where there is no address.
#define NO_FRAMES                                                                                  \
  ((ompt_frame_t){.exit_frame_flags = ompt_frame_application | ompt_frame_cfa,                     \
                  .enter_frame_flags = ompt_frame_runtime | ompt_frame_cfa})

// A parallel or teams region, or the implicit one around an initial task.
struct tool_region {
  ompt_data_t data;
  struct site site;
  _Atomic int size;
  _Atomic int flags;              // ompt_parallel_flag_t; 0 for an implicit region
  struct tool_task *encountering; // NULL around a thread's first task
  struct team *team;              // of a parallel region
  struct region body, wrapper;
  struct tool_region *next_free;
  // Only their addresses are used, as points for tool/order.h.
  char fork, barriers[2], join;
};

struct tool_task {
  struct tool_task *_Atomic below;
  struct tool_task *_Atomic parent; // of an explicit task
  struct tool_region *_Atomic region;
  const struct taskgroup *_Atomic group; // of an explicit task
  _Atomic int flags;                     // ompt_task_flag_t; 0 until the tool has heard of the task
  _Atomic int number;                    // in its region
  _Atomic ompt_state_t state;
  _Atomic ompt_wait_id_t wait_id;
  struct site call;   // of the entry point that it is in
  struct site origin; // of its construct

  // Set afresh for each task, and not read by the stall report.
  struct tool_task_private {
    ompt_data_t data;
    ompt_frame_t frame;
    const char *body; // if the runtime calls it
    ompt_sync_region_t barrier_kind;
    bool program_runs_region, is_yielding;
    bool has_seen_cancel;       // of its parallel region
    const void *construct_body; // of the call that it is in
    char *next_barrier;         // the point of the barrier that will wait for it or its children

    // The worksharing construct that an implicit task is in, or the chunk of a taskloop's task.
    ompt_dispatch_chunk_t chunk;
    ompt_work_t work;

    int declared_flags;
    void *memory;
    size_t bytes;
    struct dependence_list dependences; // a copy, for tool/order.h

    // With `holds`, the task is complete only when they are all released.
    struct mutex hold_lock;
    bool has_holds, has_ended;
    int holds;
  } own;

  struct tool_task *next, **link; // in a free list, or among those with unfulfilled events
  // Only their addresses are used, as points for tool/order.h.
  char start, end, children;
};

// A thread may hold more, but the stall report cannot then say so.
enum { MOST_HELD_MUTEXES = 64 };

struct held_mutex {
  _Atomic ompt_wait_id_t id; // 0 in a free slot
  struct site site;
};

struct tool_thread {
  OWN_LINE struct tool_task *_Atomic current; // NULL while idle
  _Atomic uint64_t changes;                   // of the state, so that a stall shows
  ompt_data_t data;
  _Atomic uint64_t first_data; // as the tool set it when the thread began
  _Atomic ompt_thread_t type;  // 0 while the record is unused
  _Atomic int gtid;
  _Atomic int system_id;
  _Atomic int held_count; // the slots in use are all below it
  struct held_mutex held[MOST_HELD_MUTEXES];

  struct tool_region *forking; // has begun, and has no implicit task yet
  struct tool_region *free_regions;
  struct tool_task *free_tasks;
  struct tool_thread *next; // constant

  // The watcher's own.
  OWN_LINE uint64_t changes_seen;
  int64_t unchanged_since;
};

extern struct tool_thread *_Atomic tool_threads;
// NULL on a thread that has not begun, or has ended.
extern FAST_THREAD_LOCAL struct tool_thread *tool_self;

enum { CALLBACK_COUNT = ompt_callback_error + 1 };
extern tool_callback_slot tool_callbacks[CALLBACK_COUNT];

#define NOTIFY_AS(type, event, ...) TOOL_NOTIFY(tool_callbacks, type, event, __VA_ARGS__)
#define NOTIFY(event, ...) NOTIFY_AS(event, event, __VA_ARGS__)

static inline struct tool_task *current_task(void) { return PEEK(tool_self->current); }

static inline ompt_data_t *region_data(const struct tool_task *task) {
  return &PEEK(task->region)->data;
}

static inline const void *return_address_of(const struct tool_task *task) {
  return PEEK(task->call.return_address);
}

static inline bool state_is_wait(ompt_state_t state) {
  return state >= ompt_state_wait_barrier && state < ompt_state_idle;
}

// Makes a record that nobody else knows ready for a new task, which has not been reported yet.
void task_record_clear(struct tool_task *task);
// For a task about to be pushed whose body compiled code calls, from the frame that it is in now.
void task_set_program_frame(struct tool_task *task);
void task_push(struct tool_task *task);
void task_pop(void);

void task_set_state(struct tool_task *task, ompt_state_t state, const void *wait_id);
// Back to the state in which it works.
void task_resume(struct tool_task *task);
