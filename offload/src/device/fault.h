// A fault stops the whole device, and the driver does not say in which kernel. So each queue keeps
// a log of its launches, from which the kernels that can have been running are worked out. A lead
// (lead.h) may hold dozens with no mark between them. So a kernel that runs ahead "announces"
// itself: as it starts, it stores its `identity`, a device address, in the device's
// `latest_kernel`.
#pragma once

#include "device/device.h"

// Launches of one kernel in a row share a note, if no prompt mark comes between them.
struct launch_note {
  const char *location, *name;
  const void *identity;      // or NULL
  uint64_t last_mark;        // before the launch, not counting light ones, which a fault hides
  _Atomic uint64_t sequence; // of its step, or of the last of several that share the note
  device_ticket after;       // on another queue and incomplete at the time, or 0
};

struct launch_log {
  LIST_FIELDS(struct launch_note);
};

// For the kernel that the queue has just been given, before the step ends.
void fault_note_launch(struct queue *queue, const char *location, const char *name,
                       const void *identity, const struct predecessors *after);
// Tells a kernel where to store its identity. Calls for one device never overlap.
failure fault_request_announcements(struct device *device, void *announcement_pointer);
// Ends the program, since nothing on the device will complete any more.
_Noreturn void fault_report(struct device *device, failure cause);
// Does so if the device has faulted.
void fault_check(struct device *device);
void fault_check_all(void);

// After a STOP in a Fortran kernel the program's exit handlers run, with the device failed and any
// locks held. This ends the process before they get to libomptarget's.
void fault_end_if_stopped(void);
