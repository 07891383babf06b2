// The tool behind `tomte trace` and `tomte profile`. It only records: the command reads lines and
// writes reports once the program has ended.
#include "record/devices.h"
#include "record/recorder.h"
#include "support/attach.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

static void on_thread_begin(ompt_thread_t type, UNUSED ompt_data_t *thread) {
  recorder_begin_thread(type);
}

static int on_control_tool(uint64_t command, UNUSED uint64_t modifier, UNUSED void *argument,
                           UNUSED const void *code) {
  if (command < omp_control_tool_start || command > omp_control_tool_end)
    return omp_control_tool_ignored;
  if (command != omp_control_tool_flush)
    recorder_pause(command != omp_control_tool_start);
  return omp_control_tool_success;
}

void tool_initialize(ompt_function_lookup_t lookup) {
  if (!log_open())
    return;
  bool totals = getenv(RECORDING_TOTALS_VARIABLE) != NULL;
  recorder_start(totals);
  pthread_atfork(NULL, NULL, recorder_reset_in_child);
  activity_attach(lookup);
  devices_attach();
  ATTACH(thread_begin);
  ATTACH(control_tool);
  if (!totals)
    ATTACH_AS(dependences, dependences, recorder_add_dependences);
}

void tool_finalize(void) {}
