// The users of an address form groups that follow one another: a single writer, or any number of
// tasks with the same other kind. A task that joins the latest group waits for the group before.
// Any other task waits for the latest group, and starts a new one.
#include "task/dependence_table.h"

#include "base/heap.h"
#include "os/pages.h"
#include "task/exclusion.h"
#include "task/graph.h"

#include <stdlib.h>

struct group {
  uint32_t count;
  uint32_t capacity; // of `many`; 0 while `one` is in use
  union {
    struct task_reference one;
    struct task_reference *many;
  };
};

struct entry {
  const void *address;
  enum dependence_kind kind; // of the latest group; 0 in a free entry
  struct group latest;
  struct group earlier;
  struct exclusion *exclusion;
};

struct dependence_table {
  struct entry *entries; // open addressing, at most half full
  int bits;
  size_t used;
  uint32_t largest_group;
  struct task_reference all_memory; // the last writer of every address that has no entry
};

enum { FIRST_BITS = 3, LARGE_BYTES = 1 << 20 };

// malloc would keep the pages of a large array for the rest of the process.
static void free_array(void *array, size_t bytes) {
  if (bytes > LARGE_BYTES)
    pages_discard(array, bytes);
  free(array);
}

static const struct task_reference *members_of(const struct group *group) {
  return group->capacity ? group->many : &group->one;
}

// Forgets the members that have completed. Returns how many remain.
static uint32_t prune(struct group *group) {
  struct task_reference *members = (struct task_reference *)members_of(group);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < group->count; i++)
    if (!graph_is_complete(members[i]))
      members[kept++] = members[i];
  return group->count = kept;
}

static void join(struct group *group, struct task_reference task) {
  uint32_t room = MAX(group->capacity, 1);
  if (group->count == room && prune(group) > room / 2) {
    struct task_reference first = members_of(group)[0];
    group->many = heap_resize(group->capacity ? group->many : NULL, 4 * sizeof first * room);
    group->many[0] = first;
    group->capacity = 4 * room;
  }
  ((struct task_reference *)members_of(group))[group->count++] = task;
}

static void clear_entry(struct entry *entry) {
  if (entry->latest.capacity)
    free_array(entry->latest.many, entry->latest.capacity * sizeof(struct task_reference));
  if (entry->earlier.capacity)
    free_array(entry->earlier.many, entry->earlier.capacity * sizeof(struct task_reference));
  if (entry->exclusion)
    exclusion_drop(entry->exclusion);
  *entry = (struct entry){0};
}

static size_t capacity_of(const struct dependence_table *table) { return (size_t)1 << table->bits; }

// The address's entry, or the free one where it would go.
static struct entry *locate(const struct dependence_table *table, const void *address) {
  size_t index = hash_address(address, table->bits);
  while (table->entries[index].kind && table->entries[index].address != address)
    index = (index + 1) & (capacity_of(table) - 1);
  return &table->entries[index];
}

static void allocate_entries(struct dependence_table *table, int bits) {
  table->bits = bits;
  table->entries =
      heap_allocate_zeroed(capacity_of(table) * sizeof(struct entry), _Alignof(struct entry));
}

// Drops the addresses that no incomplete task uses, so the size follows the backlog and not the
// number of addresses ever seen.
static void rebuild(struct dependence_table *table) {
  struct entry *old = table->entries;
  size_t old_capacity = capacity_of(table);
  for (size_t i = 0; i < old_capacity; i++) {
    if (old[i].kind && prune(&old[i].latest) == 0) {
      clear_entry(&old[i]);
      table->used--;
    }
  }
  int bits = MAX(table->bits - 1, FIRST_BITS);
  while ((size_t)1 << bits < 4 * (table->used + 1))
    bits++;
  allocate_entries(table, bits);
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i].kind)
      *locate(table, old[i].address) = old[i];
  free_array(old, old_capacity * sizeof *old);
}

static void free_entries(struct dependence_table *table) {
  for (size_t i = 0; i < capacity_of(table); i++)
    if (table->entries[i].kind)
      clear_entry(&table->entries[i]);
  free_array(table->entries, capacity_of(table) * sizeof(struct entry));
  table->used = 0;
}

bool dependence_table_is_large(const struct dependence_table *table) {
  return capacity_of(table) * sizeof(struct entry) +
             table->largest_group * sizeof(struct task_reference) >
         LARGE_BYTES;
}

void dependence_table_free(struct dependence_table *table) {
  free_entries(table);
  free(table);
}

static size_t gather(struct thread *thread, size_t count, const struct task_reference *tasks,
                     size_t task_count) {
  if (count + task_count > thread->predecessor_capacity) {
    thread->predecessor_capacity = 2 * (count + task_count);
    thread->predecessors =
        heap_resize(thread->predecessors, thread->predecessor_capacity * sizeof(struct task *));
  }
  for (size_t i = 0; i < task_count; i++)
    if (!graph_is_complete(tasks[i]) &&
        (count == 0 || thread->predecessors[count - 1] != tasks[i].task))
      thread->predecessors[count++] = tasks[i].task;
  return count;
}

static size_t gather_group(struct thread *thread, size_t count, const struct group *group) {
  return gather(thread, count, members_of(group), group->count);
}

static bool joins_latest(const struct entry *entry, enum dependence_kind kind) {
  return kind == entry->kind && kind != DEPEND_OUT;
}

size_t dependence_table_find(struct thread *thread, const struct dependence_table *table,
                             struct dependence_list list, bool waits_for_exclusion) {
  size_t count = 0;
  for (size_t i = 0; i < list.count; i++) {
    enum dependence_kind kind = list.items[i].kind;
    if (kind == DEPEND_MUTEXINOUTSET && waits_for_exclusion)
      kind = DEPEND_OUT;
    const struct entry *entry = locate(table, list.items[i].address);
    if (kind == DEPEND_ALL_MEMORY)
      for (size_t j = 0; j < capacity_of(table); j++)
        count = gather_group(thread, count, &table->entries[j].latest);
    if (kind != DEPEND_ALL_MEMORY && entry->kind)
      count =
          gather_group(thread, count, joins_latest(entry, kind) ? &entry->earlier : &entry->latest);
    else if (table->all_memory.task)
      count = gather(thread, count, &table->all_memory, 1);
  }
  return count;
}

bool dependence_table_follows_large_group(const struct dependence_table *table,
                                          struct dependence item) {
  const struct entry *entry = locate(table, item.address);
  return item.kind != DEPEND_OUT && item.kind != DEPEND_ALL_MEMORY && item.kind != entry->kind &&
         entry->latest.count > LARGE_GROUP;
}

static struct entry *entry_for(struct dependence_table *table, const void *address) {
  struct entry *entry = locate(table, address);
  if (entry->kind)
    return entry;
  if (2 * (table->used + 1) > capacity_of(table)) {
    rebuild(table);
    entry = locate(table, address);
  }
  table->used++;
  entry->address = address;
  entry->kind = DEPEND_OUT;
  if (table->all_memory.task)
    join(&entry->latest, table->all_memory);
  return entry;
}

static void record_use(struct entry *entry, struct task *child, enum dependence_kind kind) {
  if (!joins_latest(entry, kind)) {
    struct group spare = entry->earlier;
    entry->earlier = entry->latest;
    entry->latest = spare;
    entry->latest.count = 0;
    entry->kind = kind;
  }
  join(&entry->latest, (struct task_reference){child, child->serial});
  if (kind == DEPEND_MUTEXINOUTSET)
    exclusion_require(child, &entry->exclusion);
}

void dependence_table_record(struct task *parent, struct task *child, struct dependence_list list) {
  assert(parent == thread_self->task && (child->flags & TASK_DEPENDENT));
  struct dependence_table *table = parent->table;
  if (!table) {
    table = parent->table = HEAP_NEW(struct dependence_table);
    allocate_entries(table, FIRST_BITS);
  }
  for (size_t i = 0; i < list.count; i++) {
    enum dependence_kind kind = list.items[i].kind;
    if (kind == DEPEND_ALL_MEMORY) {
      free_entries(table);
      allocate_entries(table, FIRST_BITS);
      table->all_memory = (struct task_reference){child, child->serial};
      return;
    }
    if (kind == DEPEND_MUTEXINOUTSET && (child->flags & TASK_AWAITED))
      kind = DEPEND_OUT;
    struct entry *entry = entry_for(table, list.items[i].address);
    record_use(entry, child, kind);
    table->largest_group = MAX(table->largest_group, entry->latest.capacity);
  }
}
