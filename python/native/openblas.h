// Finds each OpenBLAS that has threads of its own, and has it call blas_jobs.h instead.
#pragma once

// Those that are loaded now keep their threads, whose long spinning is fixed when they start.
void openblas_pass_over_loaded(void);

// `obstacle` says why the library is not on Tomte, or is NULL.
void openblas_visit(void (*visit)(const char *path, const char *obstacle, void *argument),
                    void *argument);

// With the lists' lock. The most threads of each one on Tomte, now or later; 0 for no limit.
void openblas_set_limit(int threads);
