// What a waiting thread does as time passes on a fake clock, in each kind of company.
#include "check.h"
#include "wait/policy.h"

enum { TRANSFER = 20, STEP = MICROSECOND, LIMIT = MILLISECOND, SLICE = 3 * MILLISECOND };

static const struct situation ALONE = {.spin_limit = LIMIT, .threads_per_cpu = 1};

struct course {
  int count[ACTION_PART_BY_MOVE + 1];
  int64_t first_yield, end;
};

// Waits until the first sleep, or for ten times the usual limit.
static struct course wait_with(struct situation now, int64_t yield_takes) {
  struct course course = {.first_yield = -1};
  for (; now.waited < 10 * LIMIT; course.end = now.waited) {
    enum action action = policy_decide(&now);
    course.count[action]++;
    if (action == ACTION_SLEEP || action == ACTION_PART_BY_SLEEP)
      break;
    if (action == ACTION_YIELD && !now.yields++)
      course.first_yield = now.waited;
    int64_t step = action == ACTION_YIELD ? yield_takes : STEP;
    now.waited += step;
    now.since_parting = action == ACTION_PART_BY_MOVE ? 0 : now.since_parting + step;
    now.transfers_spun = action == ACTION_YIELD ? 0 : now.transfers_spun + step / TRANSFER;
  }
  return course;
}

static void alone_it_spins_until_the_limit(void) {
  // Slow system calls are not taken for company.
  for (int64_t yield_takes = 300; yield_takes <= 30000; yield_takes *= 10) {
    struct course course = wait_with(ALONE, yield_takes);
    CHECK(course.end >= LIMIT && course.end <= LIMIT + yield_takes + STEP);
    CHECK(course.first_yield > 0 && course.first_yield < 20 * MICROSECOND);
    CHECK(course.count[ACTION_SPIN] > 2 * course.count[ACTION_YIELD]);
    CHECK_EQUAL(course.count[ACTION_SLEEP], 1);
  }
}

static void the_users_limit_holds_in_any_company(void) {
  for (int kind = 0; kind < 32; kind++) {
    struct situation now = {.threads_per_cpu = kind & 1 ? 100 : 1,
                            .has_teammate = kind & 2,
                            .yield_ban = kind & 4,
                            .awaits_team = kind / 8 == 1,
                            .awaits_running_thread = kind / 8 == 2,
                            .since_parting = SLICE};
    CHECK_EQUAL(policy_decide(&now), ACTION_SLEEP);
    now.spin_limit = NO_SPIN_LIMIT;
    struct course course = wait_with(now, STEP);
    CHECK(course.end >= 10 * LIMIT && course.count[ACTION_YIELD] > 0);
  }
}

static void teammates_part_only_if_the_team_fits(void) {
  struct situation now = ALONE;
  now.has_teammate = true;
  CHECK_EQUAL(policy_decide(&now), ACTION_YIELD); // one has just tried
  CHECK(!policy_moves_on_return(&now));
  now.since_parting = SLICE;
  CHECK_EQUAL(policy_decide(&now), ACTION_PART_BY_MOVE);
  CHECK(policy_moves_on_return(&now));
  now.last_parting = PARTING_COULD_NOT_MOVE;
  CHECK(!policy_moves_on_return(&now));
  CHECK_EQUAL(policy_decide(&now), ACTION_PART_BY_SLEEP);
  now.last_parting = PARTING_MOVED;
  now.has_spare_cpus = true;
  CHECK_EQUAL(policy_decide(&now), ACTION_PART_BY_SLEEP);
  now.last_parting = PARTING_SLEPT;
  CHECK_EQUAL(policy_decide(&now), ACTION_PART_BY_MOVE);
  CHECK(wait_with(now, STEP).count[ACTION_PART_BY_MOVE] <= 3);
  now.threads_per_cpu = 2;
  CHECK_EQUAL(policy_decide(&now), ACTION_YIELD);
  CHECK(!policy_moves_on_return(&now));
}

static void only_a_team_that_is_held_up_moves_among_others(void) {
  CHECK(!policy_is_hold_up(MILLISECOND) && policy_is_hold_up(SLICE));
  struct situation now = ALONE;
  now.since_held_up = 4 * SLICE;
  CHECK(policy_moves_among_teams(&now));
  now.since_held_up = 100 * SLICE;
  CHECK(!policy_moves_among_teams(&now));
}

static void crowded_teams_yield_and_dense_ones_sleep(void) {
  struct situation now = ALONE;
  now.threads_per_cpu = 8;
  struct course course = wait_with(now, STEP);
  CHECK(course.count[ACTION_SPIN] == 0 && course.end == LIMIT);
  now.awaits_running_thread = true;
  CHECK(wait_with(now, STEP).first_yield > 0);

  now.threads_per_cpu = 9;
  course = wait_with(now, STEP);
  CHECK(course.count[ACTION_SPIN] > 0 && course.count[ACTION_YIELD] == 0 && course.end < LIMIT);
  now.awaits_running_thread = false;
  CHECK_EQUAL(policy_decide(&now), ACTION_SLEEP);
  now.awaits_team = true;
  course = wait_with(now, STEP);
  CHECK(course.count[ACTION_YIELD] >= 2 && course.count[ACTION_YIELD] < 10);
}

// Of 10,000 waits, those that may yield. Every `period`th of them loses a slice.
static int waits_that_yield(int period) {
  struct situation now = ALONE;
  now.threads_per_cpu = 4;
  int yielding = 0;
  for (int wait = 0; wait < 10000; wait++) {
    now.yield_ban = policy_ban_at_new_wait(now.yield_ban);
    if (policy_decide(&now) == ACTION_YIELD)
      now.yield_ban = policy_ban_after_yield(now.yield_ban, ++yielding % period ? STEP : SLICE);
  }
  return yielding;
}

static void only_repeated_losses_stop_yields_for_long(void) {
  CHECK_EQUAL(waits_that_yield(20000), 10000);
  CHECK(waits_that_yield(2000) > 9500);
  int beside_busy_process = waits_that_yield(1);
  CHECK(beside_busy_process > 5 && beside_busy_process < 20);
  // Several threads of one CPU report the same loss.
  int ban = policy_ban_after_yield(0, SLICE);
  CHECK_EQUAL(policy_ban_after_yield(ban, SLICE), ban);
}

static void a_ban_lengthens_the_spin_unless_it_delays_a_teammate(void) {
  struct situation now = ALONE;
  now.yield_ban = policy_ban_after_yield(0, SLICE);
  struct course course = wait_with(now, STEP);
  CHECK(course.end > 50 * MICROSECOND && course.end < 100 * MICROSECOND);
  CHECK(course.count[ACTION_YIELD] == 0 && course.count[ACTION_SLEEP] == 1);
  now.threads_per_cpu = 2;
  CHECK_EQUAL(policy_decide(&now), ACTION_SLEEP);
}

static void lock_waiters_look_often_enough(void) {
  for (uint64_t waited = 0; waited < UINT32_MAX; waited = 2 * waited + 1) {
    CHECK(policy_lock_pause(waited, 0) <= waited / 4);
    CHECK(policy_lock_pause(waited, UINT32_MAX) * TRANSFER < 10 * MICROSECOND);
  }
  CHECK(policy_lock_pause(0, 100) > 10 * policy_lock_pause(0, 1));
  CHECK(!policy_takes_unclaimed_lock(100 * MICROSECOND) && policy_takes_unclaimed_lock(LIMIT));
}

static void pollers_give_way_seldom_and_not_to_a_busy_process(void) {
  CHECK(!policy_gives_way(10 * MICROSECOND / TRANSFER, 0));
  CHECK(policy_gives_way(100 * MICROSECOND / TRANSFER, 0));
  CHECK(!policy_gives_way(SLICE / TRANSFER, policy_ban_after_yield(0, SLICE)));
}

int main(void) {
  pollers_give_way_seldom_and_not_to_a_busy_process();
  alone_it_spins_until_the_limit();
  the_users_limit_holds_in_any_company();
  teammates_part_only_if_the_team_fits();
  only_a_team_that_is_held_up_moves_among_others();
  crowded_teams_yield_and_dense_ones_sleep();
  only_repeated_losses_stop_yields_for_long();
  a_ban_lengthens_the_spin_unless_it_delays_a_teammate();
  lock_waiters_look_often_enough();
}
