// offload/src/mapping/transaction.h: two threads each submit `target nowait map(tofrom: x)`, whose
// kernel sets a bit of x, and a third submits `target update from(x) nowait`. The device runs their
// steps in any order that the tickets allow. No step meets memory that is unfilled or freed, both
// bits reach the host, and nothing is left. An atomic block is a section under the table's lock.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s NO_OWNER | FileCheck %s --check-prefix=FAILS
// RUN: %S/Inputs/verify %s NO_USES | FileCheck %s --check-prefix=FAILS
// RUN: %S/Inputs/verify %s NO_WAIT_FOR_ARRIVAL | FileCheck %s --check-prefix=FAILS
// HOLDS: errors: 0
// FAILS: assertion violated

#define CONSTRUCTS 3
#define NONE 255
#define UNFILLED 255

// A ticket is a bit, so that a set of them is a mask.
#define UPLOAD(construct) (1 << (3 * (construct)))
#define KERNEL(construct) (2 << (3 * (construct)))
#define SEAL(construct) (4 << (3 * (construct)))
#define SEALS (SEAL(0) | SEAL(1) | SEAL(2))

mtype = { PRESENT, LEAVING, MIRRORED, GONE };

typedef mapping_record {
  mtype state;
  bool owned;
  byte count, holders, value = UNFILLED;
  short filled, uses, arrival
}

// Each kernel's construct has a record to make, if it needs one.
mapping_record mappings[2];
byte listed = NONE, host;

typedef batch {
  byte mapping = NONE, staging;
  bool downloads;
  short kernel_after, seal_after
}

batch batches[CONSTRUCTS];
short issued, done, retired;

#define mine batches[me]
#define it mappings[mine.mapping]

#ifdef NO_OWNER
#define unowned(index) true
#else
#define unowned(index) (index == NONE || !mappings[index].owned)
#endif

inline remove_if_unused() {
  if
  :: (it.state == LEAVING || it.state == MIRRORED) && !it.owned && !it.arrival ->
    it.state = GONE;
    it.holders--;
    listed = NONE
  :: else
  fi
}

inline plan_download() {
  mine.seal_after = mine.seal_after | it.filled | it.arrival;
  mine.downloads = true;
  it.owned = true
}

// The queue is locked meanwhile, so the batch cannot retire before it has settled.
inline seal_and_settle() {
  atomic {
    if :: mine.downloads -> it.arrival = SEAL(me); it.owned = false :: else fi;
    issued = issued | SEAL(me)
  }
}

#ifdef NO_WAIT_FOR_ARRIVAL
#define may_enter true
#else
#define may_enter (listed == NONE || mappings[listed].state != LEAVING)
#endif

active [2] proctype region() {
  byte me = _pid;
  bool is_new;
  atomic {
    unowned(listed) && may_enter;
    is_new = listed == NONE || mappings[listed].state == LEAVING;
    if :: is_new -> listed = me; mappings[me].holders = 1; mappings[me].owned = true :: else fi;
    mine.mapping = listed;
    if :: it.state == MIRRORED -> it.filled = it.arrival :: else fi;
    mine.kernel_after = it.filled;
    it.state = PRESENT;
    it.count++;
    it.holders++
  }
  if
  :: is_new ->
    atomic { mine.staging = host; issued = issued | UPLOAD(me) }
    atomic { it.filled = UPLOAD(me); mine.kernel_after = UPLOAD(me); it.owned = false }
  :: else
  fi;
  atomic { issued = issued | KERNEL(me); mine.seal_after = mine.kernel_after | KERNEL(me) }
  atomic {
    unowned(mine.mapping);
    it.count--;
    if
    :: it.count == 0 ->
#ifndef NO_USES
      mine.seal_after = mine.seal_after | it.uses;
#endif
      plan_download();
      if :: it.state = LEAVING :: it.state = MIRRORED fi
    :: else
    fi;
    it.uses = it.uses | KERNEL(me)
  }
  seal_and_settle()
}

active proctype update() {
  byte me = _pid;
  atomic {
    unowned(listed);
    if
    :: listed != NONE && mappings[listed].state == PRESENT ->
      mine.mapping = listed;
      it.holders++;
      plan_download()
    :: else
    fi
  }
  seal_and_settle()
}

#define is_due(ticket, after) ((issued & ~done & (ticket)) && !((after) & ~done))

// One construct's steps on the device, and then the host's share as its batch retires.
active [CONSTRUCTS] proctype device() {
  byte me = _pid - CONSTRUCTS;
  do
  :: d_step { is_due(UPLOAD(me), 0); it.value = mine.staging; done = done | UPLOAD(me) }
  :: d_step {
      is_due(KERNEL(me), mine.kernel_after);
      assert(it.value != UNFILLED);
      it.value = it.value | (1 << me);
      done = done | KERNEL(me)
    }
  :: atomic {
      is_due(SEAL(me), mine.seal_after);
      if :: mine.downloads -> assert(it.value != UNFILLED); mine.staging = it.value :: else fi;
      done = done | SEAL(me);
      break
    }
  od;
  atomic {
    !(mine.seal_after & SEALS & ~retired);
    if :: mine.downloads -> host = mine.staging :: else fi
  }
  atomic {
    if
    :: mine.mapping != NONE ->
      if :: it.arrival == SEAL(me) -> it.arrival = 0; remove_if_unused() :: else fi;
      it.holders--;
      if :: it.holders == 0 -> it.value = UNFILLED :: else fi
    :: else
    fi;
    retired = retired | SEAL(me);
    assert(retired != SEALS ||
           (host == 3 && listed == NONE && mappings[0].holders + mappings[1].holders == 0))
  }
}
