// Runs a program under the recorder, and then writes a report for each rank.
#pragma once

#include "report/recording.h"

#include <stdio.h>

typedef void report_writer(FILE *out, struct process *processes, size_t count);

// With no `output` the report goes to standard error. A name that ends in .gz is compressed.
_Noreturn void record_and_report(char **command, const char *output, report_writer *writer);
