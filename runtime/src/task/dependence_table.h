// For each address, which of a task's children used it last. Only siblings depend on each other,
// so the table is private to the thread that runs their parent.
#pragma once

#include "state/dependence.h"
#include "state/team.h"

// Puts the incomplete children that a new one must wait for in thread->predecessors, and returns
// how many there are. With `waits_for_exclusion`, mutexinoutset orders like out.
size_t dependence_table_find(struct thread *thread, const struct dependence_table *table,
                             struct dependence_list list, bool waits_for_exclusion);

// Whether the item would begin a group of its kind, after one of more than LARGE_GROUP tasks.
enum { LARGE_GROUP = 32 };
bool dependence_table_follows_large_group(const struct dependence_table *table,
                                          struct dependence item);

// Records a child that has been added to the graph, and gives it its exclusions.
void dependence_table_record(struct task *parent, struct task *child, struct dependence_list list);

// Whether it is worth freeing when it is idle, rather than keeping for later children.
bool dependence_table_is_large(const struct dependence_table *table);
void dependence_table_free(struct dependence_table *table);
