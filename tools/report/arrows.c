#include "report/arrows.h"

#include "activity/kind.h"

#include <omp-tools.h>

struct task {
  int64_t created;
  // They differ for an untied task that was suspended, and are NULL if it never ran.
  const struct record *first_span, *last_span;
  LIST(struct task *) predecessors;
};

struct group {
  struct task **items;
  size_t count, capacity;
};

// For one address: the latest sibling tasks, which may run side by side as readers do, and the
// group before them, on which they all depend.
struct history {
  int type;
  struct group latest, earlier;
};

struct family {
  struct table histories;
  struct task *fence; // the latest to name omp_all_memory
};

struct graph {
  struct table families;
  struct table unstarted, started; // by the runtime's address for the task, which it reuses
  struct group tasks;
};

static void add_arrows(const struct group *from, struct task *to) {
  FOR_EACH(task, from) {
    if (*task != to)
      *APPEND(&to->predecessors) = *task;
  }
}

static void forget_histories(struct family *family) {
  FOR_EACH_ENTRY(entry, &family->histories) {
    struct history *history = entry->value;
    free(history->latest.items);
    free(history->earlier.items);
    free(history);
  }
  table_clear(&family->histories);
}

static void add_fence(struct family *family, struct task *task) {
  FOR_EACH_ENTRY(entry, &family->histories) {
    add_arrows(&((struct history *)entry->value)->latest, task);
  }
  if (family->fence && !family->histories.count)
    add_arrows(&(struct group){&family->fence, 1, 1}, task);
  forget_histories(family);
  family->fence = task;
}

static void add_dependence(struct family *family, struct task *task, uint64_t address, int type) {
  struct history *history =
      table_get_or_make(&family->histories, (struct key){address, 0, 0}, sizeof *history);
  if (!history->type && family->fence)
    *APPEND(&history->latest) = family->fence;
  if (type != history->type || type == ompt_dependence_type_out ||
      type == ompt_dependence_type_inout) {
    struct group spare = history->earlier;
    spare.count = 0;
    *history = (struct history){type, spare, history->latest};
  }
  add_arrows(&history->earlier, task);
  *APPEND(&history->latest) = task;
}

static void follow_dependence(struct graph *graph, const struct record *record) {
  struct key key = {record->dependence.task, 0, 0};
  struct task *task = table_get(&graph->unstarted, key);
  if (!task || task->created != record->begin) {
    task = *APPEND(&graph->tasks) = NEW(struct task);
    task->created = record->begin;
    table_put(&graph->unstarted, key, task);
  }
  struct family *family = table_get_or_make(
      &graph->families, (struct key){record->thread, record->dependence.parent, 0}, sizeof *family);
  int type = record->dependence.type;
  if (type == ompt_dependence_type_out_all_memory || type == ompt_dependence_type_inout_all_memory)
    add_fence(family, task);
  else
    add_dependence(family, task, record->dependence.address, type);
}

static void follow_span(struct graph *graph, const struct record *span) {
  struct key key = {span->span.subject, 0, 0};
  if (!span->span.is_resumed) {
    table_put(&graph->started, key, table_get(&graph->unstarted, key));
    table_put(&graph->unstarted, key, NULL);
  }
  struct task *task = table_get(&graph->started, key);
  if (task) {
    task->first_span = task->first_span ?: span;
    task->last_span = span;
  }
}

static int compare_addresses(const void *left, const void *right) {
  return compare_numbers((intptr_t)*(void *const *)left, (intptr_t)*(void *const *)right);
}

static int compare_times(const void *left, const void *right) {
  const struct record *a = *(const struct record *const *)left;
  const struct record *b = *(const struct record *const *)right;
  return a->begin != b->begin ? compare_numbers(a->begin, b->begin)
                              : compare_addresses(left, right);
}

static void build(struct graph *graph, const struct process *process) {
  LIST(const struct record *) records = {0};
  FOR_EACH(item, &process->records) {
    if ((*item)->type == RECORD_DEPENDENCE ||
        ((*item)->type == RECORD_SPAN && activity_is_task((*item)->kind)))
      *APPEND(&records) = *item;
  }
  SORT(&records, compare_times);
  FOR_EACH(item, &records) {
    if ((*item)->type == RECORD_DEPENDENCE)
      follow_dependence(graph, *item);
    else
      follow_span(graph, *item);
  }
  free(records.items);
}

static void destroy(struct graph *graph) {
  FOR_EACH(task, &graph->tasks) {
    free((*task)->predecessors.items);
    free(*task);
  }
  FOR_EACH_ENTRY(entry, &graph->families) {
    forget_histories(entry->value);
    free(entry->value);
  }
  free(graph->tasks.items);
  table_clear(&graph->families);
  table_clear(&graph->unstarted);
  table_clear(&graph->started);
}

void arrows_visit(const struct process *process, arrow_visitor *visit, void *argument) {
  struct graph graph = {0};
  build(&graph, process);
  FOR_EACH(item, &graph.tasks) {
    struct task *task = *item;
    SORT(&task->predecessors, compare_addresses);
    FOR_EACH(from, &task->predecessors) {
      bool is_repeat = from > task->predecessors.items && *from == from[-1];
      if (!is_repeat && task->first_span && (*from)->last_span)
        visit((*from)->last_span, task->first_span, argument);
    }
  }
  destroy(&graph);
}
