// Routines about the whole process: time, settings, tools and errors.
#include "abi/api/current.h"

#include "abi/entry.h"
#include "base/message.h"
#include "os/clock.h"
#include "state/devices.h"
#include "tool/session.h"

#include <tomte.h>

EXPORT double omp_get_wtime(void) {
  devices_catch_up();
  return (double)clock_nanoseconds() * 1e-9;
}

EXPORT double omp_get_wtick(void) {
  struct timespec tick;
  clock_getres(CLOCK_MONOTONIC, &tick);
  return (double)tick.tv_sec + (double)tick.tv_nsec * 1e-9;
}

EXPORT void omp_display_env(int verbose) {
  settings_load();
  settings_display(verbose);
}

EXPORT int omp_control_tool(int command, int modifier, void *arg) {
  thread_current();
  ENTRY(return tool_control(command, modifier, arg));
}

EXPORT void tomte_list_settings(tomte_setting_visitor *visit, void *argument) {
  settings_load();
  settings_list(visit, argument);
}

EXPORT void tomte_set_error_handler(tomte_error_handler *handler, void *argument) {
  message_set_handler(handler, argument);
}

EXPORT const char *tomte_last_error(void) { return message_last_error(); }
