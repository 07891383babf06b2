// Fatal errors. The text goes to the host through struct device_fault rather than printf, and all
// the work is out of line, so that a check costs its kernel one branch.
//
// The trap is the caller's, and no function that cannot return is left out of line. Around a call
// of one, ptxas keeps nothing safe for the warp's other lanes. They run on while the text is being
// written, and end the kernel first with an illegal instruction.
#ifndef TOMTE_DEVICE_FAULT_H
#define TOMTE_DEVICE_FAULT_H

#include <stdint.h>

// Returns once the host has the text of this fault or an earlier one.
void tomte_write_fault(const char *pattern, uint64_t number, const char *first, const char *second,
                       const char *third) __attribute__((cold));

// Ends the kernel. In the pattern, %s stands for the next of the texts and %u for the number.
#define fail_with(...) (tomte_write_fault(__VA_ARGS__), __builtin_trap())
#define fail_with_number(pattern, number) fail_with(pattern, number, "", "", "")
#define fail(text) fail_with_number(text, 0)

// Set by the first thread to fail, and once it has written the text.
extern uint32_t tomte_fault_claimed, tomte_fault_written;

#endif
