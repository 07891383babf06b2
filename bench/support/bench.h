// What the benchmark programs share. A program takes the names of rows as arguments, and prints
// "name value hand-over peak-memory" for each, in seconds and bytes. A wrong result ends it with
// status 1.
#ifndef TOMTE_BENCH_H
#define TOMTE_BENCH_H

#include "check.h"

#ifdef __cplusplus
extern "C" {
#endif

// Does something `count` times and checks the result.
typedef void repeated_fn(long count);

typedef struct {
  const char *name;
  // A row has either `repeat`, with the operations in one repetition, or `measure`.
  repeated_fn *repeat;
  long operations;
  double (*measure)(void);
} row;

// Files add their rows before main runs, so a program is whichever files were linked.
void add_rows(const row *rows, int count);
#define ROWS(...)                                                                                  \
  __attribute__((constructor)) static void add_own_rows(void) {                                    \
    static const row rows[] = {__VA_ARGS__};                                                       \
    add_rows(rows, sizeof rows / sizeof *rows);                                                    \
  }
#define REPEATED(function, operations) {#function, function, operations, NULL}
#define MEASURED(function) {#function, NULL, 0, function}

// Times a cache line's move between the CPUs, after each row. NULL in programs for devices.
extern double (*line_probe)(void);

double now(void);
void sort(double *values, int count);
double median(double *values, int count);
// The median of several samples, each long enough for the clock, after a warm-up.
double seconds_per_repetition(repeated_fn *repeat);
// `program` returns the seconds of one run.
double median_run(double (*program)(int size), int size);
void compute_for(double seconds);
void *allocate(size_t bytes);
// The share of one CPU that the process uses while `action` runs.
double cpu_share_during(void (*action)(void));

// What one region adds to a process: program NAME-first-region against one without OpenMP.
double start_time(void);
double start_memory(void);

#ifdef __cplusplus
}
#endif
#endif
