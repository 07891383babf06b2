// The tool behind `tomte trace` and `tomte profile`. It only records: the command reads lines and
// writes reports once the program has ended.
#include "record/devices.h"
#include "record/process.h"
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
    process_pause(command != omp_control_tool_start);
  return omp_control_tool_success;
}

static void begin_in_child(void) {
  recorder_reset_in_child();
  log_open();
  process_begin(process_cpus());
  recorder_begin_thread(ompt_thread_initial);
}

void tool_initialize(ompt_function_lookup_t lookup) {
  if (!log_open())
    return;
  // Unlike OMPT's count, Tomte's allows for a quota and for other ranks.
  process_begin(
      ((ompt_get_num_procs_t)(lookup("tomte_get_cpu_count") ?: lookup("ompt_get_num_procs")))());
  bool totals = getenv(RECORDING_TOTALS_VARIABLE) != NULL;
  recorder_start(totals ? &style_of_totals : &style_of_spans);
  pthread_atfork(NULL, NULL, begin_in_child);
  activity_attach(lookup);
  devices_attach(lookup, totals);
  ATTACH(thread_begin);
  ATTACH(control_tool);
  if (!totals)
    ATTACH_AS(dependences, dependences, spans_add_dependences);
}

void tool_finalize(void) { process_end(); }
