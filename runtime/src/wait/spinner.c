#include "wait/spinner.h"

#include "os/clock.h"
#include "settings/settings.h"
#include "wait/neighbours.h"
#include "wait/policy.h"
#include "wait/transfer.h"

DEFINE_HOT_THREAD_LOCAL(spinner_shares_cpu);

// `last_time` is the time of parting to record if the move fails.
static void move_away(const struct situation *situation, int64_t now, int64_t last_time) {
  neighbours_note_parting(now, PARTING_MOVED); // first, or the teammate would leave too
  if (!neighbours_move_away(policy_moves_among_teams(situation)))
    neighbours_note_parting(last_time, PARTING_COULD_NOT_MOVE);
}

static void come_back(bool shares_cpu) {
  spinner_shares_cpu = shares_cpu;
  if (!shares_cpu || neighbours_own_seat.is_crowded)
    return;
  int64_t now = clock_nanoseconds();
  struct situation situation = {0};
  neighbours_survey(&situation, now);
  if (policy_moves_on_return(&situation))
    move_away(&situation, now, now - situation.since_parting);
}

void spinner_note_sleep(void) { come_back(neighbours_note_return()); }

static void begin(struct spinner *spinner, int64_t now) {
  transfer_measure();
  neighbours_note_new_wait(now);
  spinner->start = now;
  spinner->spin_start = processor_ticks();
}

void spinner_give_way(void) {
  static FAST_THREAD_LOCAL uint64_t last_time;
  if (!policy_gives_way(transfers_since(last_time), neighbours_yield_ban()))
    return;
  neighbours_note_wait(clock_nanoseconds());
  come_back(neighbours_yield());
  last_time = processor_ticks();
}

bool spinner_consult_policy(struct spinner *spinner) {
  int64_t now = clock_nanoseconds();
  spinner->polls = 0;
  if (!spinner->start)
    begin(spinner, now);
  struct situation situation = {
      .spin_limit = atomic_load_explicit(&settings.spin_nanoseconds, memory_order_relaxed),
      .waited = now - spinner->start,
      .transfers_spun = transfers_since(spinner->spin_start),
      .yields = spinner->yields,
      .awaits_team = spinner->awaits_team,
      .awaits_running_thread = spinner->awaits_running_thread};
  neighbours_note_wait(now);
  neighbours_survey(&situation, now);

  spinner_shares_cpu = false;
  switch (policy_decide(&situation)) {
  case ACTION_SPIN:
    break;
  case ACTION_YIELD:
    come_back(neighbours_yield());
    spinner->yields++;
    spinner->spin_start = processor_ticks();
    break;
  case ACTION_SLEEP:
    return false;
  case ACTION_PART_BY_SLEEP:
    neighbours_note_parting(now, PARTING_SLEPT);
    return false;
  case ACTION_PART_BY_MOVE:
    move_away(&situation, now, now);
    break;
  }
  return true;
}
