// Task reductions. Compiled code initialises and combines the copies itself. The runtime gives it
// a zeroed block for each thread, and maps a variable to the running thread's copy.
#include "abi/gomp/gomp.h"
#include "base/message.h"
#include "loop/team_memory.h"
#include "task/free_agents.h"
#include "task/taskwait.h"
#include "team/barrier.h"
#include "team/fork.h"

// The array of words that gcc passes.
struct reductions {
  uintptr_t count;
  uintptr_t block_bytes;
  uintptr_t blocks; // gcc passes their alignment here, and gets back their address
  uintptr_t allocator;
  uintptr_t unused;
  void *memory;         // ours
  uintptr_t blocks_end; // ours
  struct {
    uintptr_t address;
    uintptr_t offset;
    uintptr_t unused;
  } items[];
};

static void set_blocks(struct reductions *reductions, uintptr_t blocks, int threads) {
  reductions->blocks = blocks;
  reductions->blocks_end = blocks + reductions->block_bytes * threads;
}

static void allocate_blocks(struct reductions *reductions, int threads) {
  void *blocks = heap_allocate_zeroed(reductions->block_bytes * threads, reductions->blocks);
  set_blocks(reductions, (uintptr_t)blocks, threads);
}

void GOMP_taskgroup_reduction_register(uintptr_t *words) {
  allocate_blocks((struct reductions *)words, member_team_size(thread_self->member));
  thread_self->task->group->compiled_reductions = words;
}

EXPORT void GOMP_taskgroup_reduction_unregister(uintptr_t *words) {
  free((void *)((struct reductions *)words)->blocks);
}

static void begin_implicit_group(struct thread *thread, uintptr_t *words) {
  struct taskgroup *group = taskgroup_begin(thread);
  group->implicit = true;
  group->compiled_reductions = words;
}

static void run_in_group(struct thread *thread, void *const *words) {
  begin_implicit_group(thread, *(uintptr_t **)words[1]);
  call_body((gomp_function *)words[0], words[1]);
  taskgroup_end(thread);
}

// The reductions are the first word of `data`. Returns the size of the team.
EXPORT unsigned GOMP_parallel_reductions(gomp_function *function, void *data, unsigned size,
                                         unsigned flags) {
  struct thread *thread = thread_current();
  ENTRY_SCOPE();
  struct team *team = gomp_prepare_team(thread, size, flags);
  int threads = team->size;
  allocate_blocks(*(struct reductions **)data, threads);
  fork_run(thread, team, &(struct region){run_in_group, {(void *)function, data}});
  return threads;
}

void gomp_begin_workshare_reductions(struct thread *thread, uintptr_t *words) {
  struct reductions *reductions = (struct reductions *)words;
  int threads = member_team_size(thread->member);
  size_t alignment = reductions->blocks;
  reductions->memory =
      team_memory_acquire(thread->member, reductions->block_bytes * threads + alignment);
  set_blocks(reductions, round_up((uintptr_t)reductions->memory, alignment), threads);
  begin_implicit_group(thread, words);
}

EXPORT void GOMP_scope_start(uintptr_t *words) {
  GOMP_ENTRY();
  gomp_begin_workshare_reductions(thread_self, words);
}

EXPORT void GOMP_workshare_task_reduction_unregister(bool cancelled) {
  struct thread *thread = thread_self;
  ENTRY_SCOPE();
  void *memory = ((struct reductions *)thread->task->group->compiled_reductions)->memory;
  taskgroup_end(thread);
  team_memory_release(thread->member, memory);
  if (!cancelled)
    barrier_wait(thread);
}

// Compiled code picks a block by omp_get_thread_num, and combines only those of the team.
uint32_t gomp_reduction_task_flags(const struct thread *thread) {
  if (member_is_free_agent(thread->member))
    for (const struct taskgroup *group = thread->task->group; group; group = group->outer)
      if (group->compiled_reductions)
        return TASK_NEEDS_NUMBER;
  return 0;
}

// `address` is an original variable, or lies in some thread's block. Sets `original` if it can.
static void *remap_in(const struct reductions *reductions, uintptr_t address, void **original) {
  uintptr_t own_block = reductions->blocks + thread_self->member->number * reductions->block_bytes;
  bool is_copy = address >= reductions->blocks && address < reductions->blocks_end;
  uintptr_t offset = is_copy ? (address - reductions->blocks) % reductions->block_bytes : 0;
  for (uintptr_t i = 0; i < reductions->count; i++) {
    if (is_copy ? reductions->items[i].offset == offset : reductions->items[i].address == address) {
      *original = (void *)reductions->items[i].address;
      return (void *)(own_block + reductions->items[i].offset);
    }
  }
  return is_copy ? (void *)(own_block + offset) : NULL;
}

// The first `original_count` variables also get their originals, after all the copies.
EXPORT void GOMP_task_reduction_remap(size_t count, size_t original_count, void **addresses) {
  // gcc calls this for a target construct on the encountering thread, before there is a task.
  if (member_is_free_agent(thread_current()->member))
    message_fatal(NULL, "in_reduction: a free agent cannot run this clause on a target construct "
                        "built by gcc; enclose the construct in a task");
  for (size_t i = 0; i < count; i++) {
    void *copy = NULL;
    void *original = NULL;
    for (const struct taskgroup *group = thread_self->task->group; group && !copy;
         group = group->outer)
      if (group->compiled_reductions)
        copy = remap_in((const struct reductions *)group->compiled_reductions,
                        (uintptr_t)addresses[i], &original);
    if (!copy)
      message_fatal(NULL, "in_reduction: no enclosing construct reduces the variable at %p",
                    addresses[i]);
    addresses[i] = copy;
    if (i < original_count)
      addresses[count + i] = original;
  }
}
