#include "task/hidden_thread.h"

#include "base/message.h"
#include "settings/settings.h"
#include "state/team.h"
#include "tool/threads.h"
#include "wait/census.h"

void hidden_thread_begin(struct thread *thread, const char *name) {
  assert(!thread_self && !thread->member);
  pthread_setname_np(pthread_self(), name);
  places_unbind_thread();
  team_begin_initial(thread, &settings.initial_icvs);
  thread->member->placement.place = -1;
  thread_begin_self(thread);
  OBSERVE(tool_thread_begin(ompt_thread_other));
}

void hidden_thread_end(struct thread *thread) {
  message_forget_last_error();
  OBSERVE(tool_thread_end());
  thread_end_self();
  team_end(thread);
  census_add(-1);
}
