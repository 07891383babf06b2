// Puts a hang into words. The threads must be frozen.
#pragma once

#include "check/threads.h"

_Noreturn void hang_report_cycle(const struct threads *threads, const struct threads *cycle);
// No thread of the process can ever go on.
_Noreturn void hang_report_standstill(const struct threads *threads);
// OpenMP's threads all wait, but others might yet release them.
void hang_report_long_wait(const struct threads *threads, int seconds);
