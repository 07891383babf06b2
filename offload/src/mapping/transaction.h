// What one construct does to the mapping table. test/models/mapping.pml checks the protocol.
//
// Entering, exiting and updating are the same transaction under different rules, and a kernel's
// construct enters, launches and exits. Each time:
//
// 1. Decide, under the table's lock. The construct claims the mappings that its items meet, and
//    adds steps to its plan. If that meets an obstacle it takes everything back, and can try again
//    later. Otherwise it commits: counts and states change, it holds what it has claimed, and it
//    owns the mappings whose tickets it will change.
// 2. Issue the steps, without the lock. That is issue/'s job.
// 3. Settle, under the lock. The construct writes its ticket in the mappings that it owns, and
//    gives them up.
//
// It ends when the device has finished, and then lets go of what it holds.
//
// Ownership keeps anyone from seeing a mapping's new state without the ticket that goes with it.
// Whoever meets an owned mapping takes back its attempt and waits. It owns none meanwhile, and an
// owner waits for nothing but the device, so there is no deadlock. Nothing is owned while a kernel
// is launched, which on the host device takes as long as the region.
#pragma once

#include "mapping/plan.h"

// Why a transaction has not been decided. It has then changed nothing.
struct obstacle {
  enum {
    OBSTACLE_NONE,
    OBSTACLE_OWNER,  // of a mapping; the transaction waits that out itself
    OBSTACLE_TICKET, // must be complete first
    OBSTACLE_BULK,   // a transfer would keep this thread, which is THREAD_MUST_RETURN
    OBSTACLE_FAILURE,
  } kind;
  union {
    device_ticket ticket;
    failure failed;
  };
};

#define NO_OBSTACLE ((struct obstacle){.kind = OBSTACLE_NONE})

// These give NO_OBSTACLE for 0 and for NULL.
static inline struct obstacle obstacle_of_ticket(device_ticket ticket) {
  return (struct obstacle){ticket ? OBSTACLE_TICKET : OBSTACLE_NONE, .ticket = ticket};
}
static inline struct obstacle obstacle_of_failure(failure failed) {
  return (struct obstacle){failed ? OBSTACLE_FAILURE : OBSTACLE_NONE, .failed = failed};
}

// Returns from the calling function if `attempt` gives an obstacle.
#define UNLESS_OBSTRUCTED(attempt)                                                                 \
  do {                                                                                             \
    struct obstacle met = (attempt);                                                               \
    if (met.kind != OBSTACLE_NONE)                                                                 \
      return met;                                                                                  \
  } while (0)

// All that a construct's items ask of one mapping. However many they are, a count moves by one.
struct claim {
  struct mapping *mapping;
  uint8_t moves;       // enum count_move
  uint8_t sets;        // enum ticket_field
  uint8_t access;      // enum access
  uint8_t next_state;  // enum mapping_state, after an exit
  uint32_t first_step; // 1 + the index of its STEP_ALLOCATE or STEP_REVIVE, or 0
};

enum count_move { MOVE_COUNT = 1, MOVE_HOLD_COUNT = 2, MOVE_COUNT_TO_ZERO = 4 };
// Which of the mapping's tickets are set to the construct's as it settles. Only an owner sets any.
enum ticket_field { SETS_FILLED = 1, SETS_USE = 2, SETS_ARRIVAL = 4 };
enum access { ACCESS_SHARED, ACCESS_OWNED };

enum memory_model {
  MEMORY_SEPARATE,
  MEMORY_UNIFIED, // requires unified_shared_memory: only `close` items get a device copy
};

struct transaction {
  struct batch *batch;
  struct table *table;
  enum memory_model memory_model;
  enum { THREAD_MAY_WAIT, THREAD_MUST_RETURN } thread;
  // When successors may be submitted. If a later kernel can use in place what a staged copy is
  // bringing to the host, the device's order is not enough.
  enum { SUCCESSORS_AFTER_SUBMISSION, SUCCESSORS_AFTER_COMPLETION } successors;
  uint32_t held, owned, arriving; // how many claims are held, owned, and have left an arrival
  size_t staging[2];              // a bound for this attempt's copies, by enum copy_direction
  size_t returning;               // the same, for the way back of an entry's deep copies

  struct plan plan;
  struct {
    SMALL_LIST(struct claim, USUAL_ITEMS);
  } claims;
};

// The plan has no items yet.
void transaction_init(struct transaction *transaction, struct batch *batch,
                      enum memory_model memory_model);

struct obstacle transaction_enter(struct transaction *transaction);
struct obstacle transaction_exit(struct transaction *transaction);
struct obstacle transaction_update(struct transaction *transaction);
// Undoes an entry whose steps or kernel have failed, and copies nothing.
void transaction_withdraw(struct transaction *transaction);

// The ticket covers all the steps that have been issued.
void transaction_settle(struct transaction *transaction, device_ticket ticket);
// As the batch retires.
void transaction_end(struct transaction *transaction);
// The threads that owned mappings at a fork do not exist in the child, and will never settle. A
// mapping that one was making or ending is removed, and any other is given up as it is.
void transactions_abandon_in_child(struct table *table);

// What stands in the way of a copy that keeps its thread until it is complete, such as a bulk
// transfer. Others may be waiting for the mappings that it owns meanwhile, so it starts only when
// the batch has nothing else to wait for, and only on a thread that may wait.
struct obstacle transaction_await_turn(const struct transaction *transaction);
