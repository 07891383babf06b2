// Hooks for parallel, teams and target regions, and their implicit tasks.
//
// A worker does not normally learn when the join is over. In an observed process the primary sends
// the team through a second, empty region in which each member ends its barrier and its task. So
// all of a region's events lie between its begin and its end, and its records can then be reused.
#pragma once

#include "state/team.h"
#include "tool/hook.h"

struct tool_region;

HOOK void tool_parallel_begin(int requested_size);
// Returns what the workers are to run in the place of `body`.
HOOK const struct region *tool_parallel_fork(struct team *team, const struct region *body);
HOOK void tool_parallel_enter(void);
// Begins the primary's barrier. Returns NULL for a team that only runs a league. Otherwise, after
// the join, the whole team is to run the result, and the primary then ends the region with it.
HOOK const struct region *tool_parallel_join(const struct team *team);
HOOK void tool_parallel_end(const struct region *finish);

HOOK struct tool_region *tool_league_begin(int size);
// For a league whose teams compiled code runs in turn; `number` is the next one's.
HOOK void tool_league_step(int number, int size);
HOOK void tool_league_end(struct tool_region *league);

// `league` is NULL for the initial task of a thread or a target region.
HOOK void tool_initial_task_begin(struct tool_region *league, int number);
// Around the wait for an initial task's descendants. The second ends the task.
HOOK void tool_initial_join_begin(void);
HOOK void tool_initial_join_end(void);

HOOK void tool_implicit_task_end(void);
// Only tells the tool, and keeps the records.
HOOK void tool_report_implicit_task_end(void);
