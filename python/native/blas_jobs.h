// Runs the jobs of OpenBLAS's calls on Tomte's threads.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// These two are as in OpenBLAS's cblas.h.
typedef void blas_job_runner(int slot, void *job, int data);
typedef void blas_callback(int waits, blas_job_runner *run, int count, size_t job_size, void *jobs,
                           int data);

// One loaded OpenBLAS.
struct blas_interface {
  void (*set_callback)(blas_callback *);
  // Give `first` and the jobs after it to the library's own threads, and wait for them.
  int (*start_own)(long position, void *first);
  int (*await_own)(long count, void *first);
  const volatile int *thread_count; // its own threads and the caller; it can grow
  int slot_count;                   // the MAX_THREADS that it was built for
};

// Sets the library's callback.
struct blas_jobs *blas_jobs_take_over(const struct blas_interface *interface);
// False if the library has so many threads that its jobs must run on them.
bool blas_jobs_have_slots(const struct blas_jobs *library);
