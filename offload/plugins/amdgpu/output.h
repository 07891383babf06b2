// The host's half of printf in a kernel. device_abi.h gives the ring's protocol and its records.
#pragma once

#include "device_abi.h"

#include <stdio.h>

// Where the records of the kernels that have ended stop. A running kernel may still be filling some
// that lie before them.
uint64_t amdgpu_output_end(const struct device_output *ring);
// Prints the records that are ready, and gives the position up to which all is printed. It does not
// wait, not even for another thread to let go of stdout.
uint64_t amdgpu_output_print(struct device_output *ring);
// Waits for stdout, for the last words of a device.
void amdgpu_output_print_last(struct device_output *ring);

// Trusts nothing in the record but its size, since a kernel may have overwritten it.
void amdgpu_output_format(const struct device_output_record *record, FILE *stream);
