// Fatal errors. The text goes to the host through struct device_fault rather than printf, and all
// the work is out of line, so that a check costs its kernel one branch.
#ifndef TOMTE_DEVICE_FAULT_H
#define TOMTE_DEVICE_FAULT_H

#include <stdint.h>

// Ends the kernel. In the pattern, %s stands for the next of the texts and %u for the number.
_Noreturn void tomte_fail_with(const char *pattern, uint64_t number, const char *first,
                               const char *second, const char *third) __attribute__((cold));

#define fail_with_number(pattern, number) tomte_fail_with(pattern, number, "", "", "")
#define fail(text) fail_with_number(text, 0)

// Set by the first thread to fail, and once it has written the text.
extern uint32_t tomte_fault_claimed, tomte_fault_written;

#endif
