#include "program/under_dlopen.h"

#include "program/discovery.h"
#include "program/loader.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

enum { MOST_FRAMES = 256 };

static _Thread_local bool may_be_in_dlopen;

static void set_may_be_in_dlopen(bool value) {
  if (may_be_in_dlopen != value)
    tomte_link_watch_teams(value);
  may_be_in_dlopen = value;
}

void under_dlopen_note_library(void) { set_may_be_in_dlopen(true); }

// Unlike a team, a target task is sure to start the driver. So its creator does that whether or not
// it is in dlopen.
bool under_dlopen_may_be_asynchronous(int number) {
  if (may_be_in_dlopen && discovery_may_be_asynchronous(number)) {
    set_may_be_in_dlopen(false);
    if (number < discovery_count_devices())
      (void)loader_prepare(device_at(number)); // the construct will meet any failure again
  }
  return discovery_may_be_asynchronous(number);
}

static bool is_in_dlopen(void) {
  void *frames[MOST_FRAMES];
  for (int index = backtrace(frames, MOST_FRAMES); index-- > 0;) {
    Dl_info caller;
    if (dladdr(frames[index], &caller) && caller.dli_sname &&
        (!strcmp(caller.dli_sname, "dlopen") || !strcmp(caller.dli_sname, "dlmopen")))
      return true;
  }
  return false;
}

// Nothing tells which GPUs and images the team will use, and compiling PTX needs the lock too.
void under_dlopen_before_team(void) {
  if (!may_be_in_dlopen)
    return;
  set_may_be_in_dlopen(false);
  if (discovery_may_be_asynchronous(0) && is_in_dlopen())
    for (int number = 0; number < discovery_count_devices(); number++)
      if (device_at(number)->plugin->is_asynchronous)
        (void)loader_load_all(device_at(number));
}
