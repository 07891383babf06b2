// A binary heap, counted from 1, in which each thread knows its position.
#include "timeline.h"

#include <errno.h>

static struct entry {
  picoseconds due;
  struct thread *thread;
} heap[MAX_THREADS + 2];
static int count;

static void put(struct entry entry, int position) {
  heap[position] = entry;
  entry.thread->position = position;
}

static void rise(struct entry entry, int position) {
  for (; position > 1 && entry.due < heap[position / 2].due; position /= 2)
    put(heap[position / 2], position);
  put(entry, position);
}

void timeline_add(struct thread *thread, picoseconds due) {
  if (!thread->position)
    rise((struct entry){due, thread}, ++count);
  else if (due < heap[thread->position].due)
    rise((struct entry){due, thread}, thread->position);
}

// The gap sinks to a leaf, where the last entry fills it.
void timeline_remove(struct thread *thread) {
  int gap = thread->position;
  if (!gap)
    return;
  thread->position = 0;
  struct entry last = heap[count--];
  if (last.thread == thread)
    return;
  for (int child = 2 * gap; child <= count; gap = child, child *= 2) {
    child += (child < count) & (heap[child + 1].due < heap[child].due);
    put(heap[child], gap);
  }
  rise(last, gap);
}

picoseconds timeline_first_due(void) { return count ? heap[1].due : NEVER; }

struct thread *timeline_take_first(void) {
  if (!count)
    return NULL;
  struct entry first = heap[1];
  timeline_remove(first.thread);
  if (first.thread->now < first.due)
    first.thread->now = first.due;
  return first.thread;
}

// swapcontext makes a system call, which would take most of the simulator's time.
enum { SAVED_REGISTERS = 6 };
void swap_stacks(void **from, void *to);
__asm__(".pushsection .text\n"
        "swap_stacks:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection");

void fibre_prepare(struct thread *thread, void (*entry)(void)) {
  void **top = (void **)(thread->stack + thread->stack_bytes);
  *--top = NULL; // the return address of `entry`
  *--top = (void *)entry;
  for (int i = 0; i < SAVED_REGISTERS; i++)
    *--top = NULL;
  thread->stack_pointer = top;
}

void fibre_switch(struct thread *to) {
  struct thread *from = running;
  if (to == from)
    return;
  from->saved_errno = errno;
  errno = to->saved_errno;
  running = to;
  swap_stacks(&from->stack_pointer, to->stack_pointer);
}

void *const *fibre_frame(const struct thread *thread) {
  return (void *const *)thread->stack_pointer + SAVED_REGISTERS - 1;
}
