// Puts a wrong access to memory into words.
#pragma once

#include "check/rehearsal.h"

// Catches SIGSEGV and SIGBUS. Faults that have nothing to do with a device go where they went.
void faults_catch(void);
// `written` lies beside the allocation at `address`.
_Noreturn void faults_report_overrun(const void *address, const void *written);
_Noreturn void faults_report_host_pointer(const struct verdict *verdict);
