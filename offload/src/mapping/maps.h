// What one construct does to the mapping table. See table.h for the protocol.
//
// A construct enters, exits, does both around a kernel, or updates. It then publishes its final
// ticket, and releases its mappings as it retires.
#pragma once

#include "mapping/item.h"
#include "mapping/table.h"

// All that a construct's items ask of one mapping. However many they are, a count moves by one.
struct claim {
  struct mapping *mapping;
  bool counts, holds, deletes;
  bool fresh;   // made by this construct
  bool revived; // was leaving, and its device copy stands in for a copy from the host
  bool leaves;
  bool busy;
  bool writes, returns;   // this step copies to the device, to the host
  uint8_t directions;     // MAP_TO and MAP_FROM, of all its items
  const char *name;       // of a fresh one
  size_t alignment, skew; // the device address is `skew` past a multiple of `alignment`
};

struct maps {
  struct batch *batch;
  struct claim *claims;
  size_t claim_count;
  struct segments segments;
  struct block *pack; // shared by the small things that the construct allocates
  bool for_kernel;
  bool shares_host_memory; // requires unified_shared_memory
  bool may_block;          // this thread may do a bulk transfer
  bool may_be_late;        // the function that met the construct may have returned
  bool has_arrivals;
  bool stages_exposed_results; // so successors must wait until the host has delivered them

  // Last, since they need no clearing.
  struct items items;
  struct claim usual_claims[USUAL_ITEMS];
};

// Why a step has not been taken. It has then changed nothing, and can be tried again.
struct obstacle {
  failure failed;
  device_ticket ticket; // must be complete first
  bool would_block;     // needs `may_block`
};

static inline bool obstructed(struct obstacle obstacle) {
  return obstacle.failed || obstacle.ticket || obstacle.would_block;
}

// With no items, and all flags false.
void maps_init(struct maps *maps, struct batch *batch);

// Sets each item's device_base. A failure leaves the table as it was.
struct obstacle maps_enter(struct maps *maps);
struct obstacle maps_exit(struct maps *maps);
struct obstacle maps_update(struct maps *maps);
// Undoes maps_enter, and copies nothing.
void maps_withdraw(struct maps *maps);

void maps_publish(struct maps *maps, device_ticket ticket);
void maps_release(struct maps *maps);
