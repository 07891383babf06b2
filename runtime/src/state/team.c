#include "state/team.h"

#include "base/heap.h"
#include "settings/settings.h"

const struct member *member_ancestor(const struct member *member, int level) {
  if (level < 0 || level > member->team->level)
    return NULL;
  // A signal handler on an idle worker may find that the outer teams have moved on.
  while (member && member->team->level > level)
    member = member->team->outer;
  return member;
}

static struct member_list *grow_list(struct team *team, struct member_list *old) {
  int capacity = old ? 2 * old->capacity : 1;
  struct member_list *list =
      heap_allocate_permanent(sizeof *list + capacity * sizeof list->members[0]);
  list->capacity = capacity;
  for (int i = 0; old && i < old->capacity; i++)
    atomic_init(&list->members[i], team_member(team, i));
  atomic_store_explicit(&team->list, list, memory_order_release);
  return list;
}

struct member *team_add_member(struct team *team, struct thread *thread) {
  struct member_list *list = atomic_load_explicit(&team->list, memory_order_relaxed);
  int number = atomic_fetch_add_explicit(&team->thread_count, 1, memory_order_relaxed);
  if (!list || number == list->capacity)
    list = grow_list(team, list);
  struct member *member = team_member(team, number);
  if (member) {
    member->thread = thread;
    return member;
  }
  member = heap_allocate_permanent(sizeof *member);
  member->team = team;
  member->thread = thread;
  member->number = number;
  member->loop.method = LOOP_FINISHED;
  member->implicit_task.flags = TASK_IMPLICIT | TASK_HAS_CHILDREN;
  // Both stores pair with team_member.
  atomic_store_explicit(&list->members[number], member, memory_order_release);
  return member;
}

struct team *team_create(struct thread *primary) {
  struct team *team = heap_allocate_permanent(sizeof *team);
  // A signal handler on a new worker may read these before the fork has set them.
  team->own_group = (struct contention_group){.device = -1, .league_size = 1};
  team->contention_group = &team->own_group;
  team->level = 1;
  team->size = 1;
  team->primary = team_add_member(team, primary);
  team->primary->position = (struct team_position){.phase = 1, .team_size = 1};
  return team;
}

struct team *team_take_solo(struct thread *thread) {
  struct team *team = thread->spare_solos;
  if (team)
    thread->spare_solos = team->next_spare;
  else
    team = team_create(thread);
  team->is_solo = true;
  team->interrupted_member = thread->member;
  team->interrupted_task = thread->task;
  team->primary->position.phase++;
  team->primary->placement = thread->member ? thread->member->placement : places_enter_initial();
  return team;
}

struct contention_group *team_begin_initial(struct thread *thread, const struct icvs *icvs) {
  struct team *team = team_take_solo(thread);
  team->outer = NULL;
  team->nested_sizes = NULL;
  team->level = team->active_level = 0;
  team_set_follows_libgomp(team, false);
  team->own_group = (struct contention_group){
      .device = -1, .league_size = 1, .default_team_size = icvs->team_size};
  team->contention_group = &team->own_group;
  member_begin(team->primary, icvs);
  return team->contention_group;
}

void team_end(struct thread *thread) {
  struct team *team = thread->member->team;
  struct team **spares = team->is_solo ? &thread->spare_solos : &thread->spare_teams;
  thread->member = team->interrupted_member;
  thread->task = team->interrupted_task;
  team->next_spare = *spares;
  *spares = team;
}
