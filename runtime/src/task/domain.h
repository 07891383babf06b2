// A domain is a few members of a large team whose CPUs share a last-level cache and a NUMA node.
// They steal from each other first, and take turns at looking elsewhere.
//
// A member claims a seat by compare-and-swap, and gives it up when it finds itself under another
// cache. Domains are never freed. A seat that is out of date costs one needless look at a deque.
#pragma once

#include "state/team.h"

enum { DOMAIN_SIZE = 8, EMPTY_SEAT = -1 };

struct domain {
  struct domain *_Atomic next; // in the same list of the team
  int cache;                   // named by its lowest CPU
  _Atomic int seats[DOMAIN_SIZE];

  // About its scouts. Times are in processor_ticks.
  OWN_LINE _Atomic uint64_t next_scouting;
  _Atomic uint64_t pause;
  _Atomic int last_victim;
};

// For the member's own thread. Seats it where its CPU now is.
struct domain *domain_of(struct member *member);

// A scout is a member that looks for tasks outside its domain. Returns whether the caller may be
// one now. Scouts that go for the same task slow down its creator and each other, so a domain whose
// scout has lost such a race waits before it sends the next, for twice as long each time.
bool domain_begin_scouting(struct domain *domain);
enum scouting { SCOUT_FOUND_TASK, SCOUT_FOUND_NONE, SCOUT_LOST_RACE };
void domain_end_scouting(struct domain *domain, enum scouting outcome, int team_size);
