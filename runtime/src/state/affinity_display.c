#include "state/affinity_display.h"

#include "base/message.h"
#include "os/cpus.h"
#include "os/keep_errno.h"
#include "os/keep_running.h"
#include "settings/affinity_format.h"
#include "settings/settings.h"
#include "state/team.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct mutex format_lock;
static char *chosen_format; // NULL until the program sets one

static void *checked(void *allocated) {
  if (!allocated)
    message_fatal(NULL, "out of memory for the description of a thread's affinity");
  return allocated;
}

void affinity_set_format(const char *format) {
  char *copy = checked(strdup(format));
  mutex_lock(&format_lock);
  char *old = chosen_format;
  chosen_format = copy;
  mutex_unlock(&format_lock);
  free(old); // last, so that a fork at any moment leaves the child a valid format
}

void affinity_after_fork(void) { format_lock = (struct mutex){0}; }

char *affinity_get_format(void) {
  mutex_lock(&format_lock);
  char *copy = strdup(chosen_format ? chosen_format : settings.affinity_format);
  mutex_unlock(&format_lock);
  return checked(copy);
}

static NOINLINE char *describe_cpus(void) {
  struct cpu_mask mask;
  cpus_get_affinity(&mask);
  char *text = NULL;
  size_t length;
  FILE *out = checked(open_memstream(&text, &length));
  cpu_mask_print(out, &mask, CPUS_AS_RANGES);
  fclose(out);
  return checked(text);
}

char *affinity_capture(const struct thread *thread, const char *format) {
  const struct member *member = thread->member;
  const struct team *team = member->team;
  const struct member *ancestor = member_ancestor(member, team->level - 1);
  char host[HOST_NAME_MAX + 1] = "";
  gethostname(host, HOST_NAME_MAX);
  char *cpus = describe_cpus();
  char *default_format = affinity_get_format();
  struct affinity_facts facts = {
      .numbers = {[AFFINITY_TEAM_NUM] = team->contention_group->team_number,
                  [AFFINITY_NUM_TEAMS] = team->contention_group->league_size,
                  [AFFINITY_LEVEL] = team->level,
                  [AFFINITY_THREAD_NUM] = member->number,
                  [AFFINITY_NUM_THREADS] = member_team_size(member),
                  [AFFINITY_ANCESTOR_NUM] = ancestor ? ancestor->number : -1,
                  [AFFINITY_PROCESS_ID] = getpid(),
                  [AFFINITY_THREAD_ID] = gettid()},
      .host = host,
      .cpus = cpus};

  char *text = NULL;
  size_t length;
  FILE *out = checked(open_memstream(&text, &length));
  affinity_format_expand(out, format && *format ? format : default_format, &facts);
  fclose(out);
  free(default_format);
  free(cpus);
  return checked(text);
}

void affinity_display(const struct thread *thread, const char *format) {
  KEEP_ERRNO;
  KEEP_RUNNING;
  char *text = affinity_capture(thread, format);
  FILE *out = settings.affinity_to_stderr ? stderr : stdout;
  // One write for the line. fprintf would take 8 KiB of stack for an unbuffered stream.
  size_t length = strlen(text);
  text[length] = '\n';
  fwrite(text, 1, length + 1, out);
  fflush(out);
  free(text);
}

void affinity_display_if_changed(void) {
  struct position {
    int16_t level;
    int16_t policy; // so that the primary, which never moves, reports with the rest
    int16_t place;
    uint16_t number;
    uint16_t team_size;
  };
  static FAST_THREAD_LOCAL struct position displayed;
  const struct member *member = thread_self->member;
  struct position now = {member->team->level, member->team->proc_bind, member->placement.place,
                         member->number, member_team_size(member)};
  if (memcmp(&now, &displayed, sizeof now) != 0) {
    displayed = now;
    affinity_display(thread_self, NULL);
  }
}
