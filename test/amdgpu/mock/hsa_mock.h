// A strict stand-in for libhsa-runtime64.so.1, built on ROCm's headers.
//
// It loads real code objects, and checks each call, packet and copy against the headers'
// documentation and the code object's metadata. A breach prints "HSA mock: ..." and aborts. Work is
// done late, by another thread, in any order that its barriers and signals allow.
//
//   HSA_MOCK_GPUS      the GPUs, with commas between them. Each is a target id, or several joined
//                      by '/'. The default is gfx90a:sramecc+:xnack-.
//   HSA_MOCK_LINKED    if set, the GPUs may be given access to each other's memory
//   HSA_MOCK_SEED      seeds the order and the delays
//   HSA_MOCK_FAIL      N: the Nth call that can fail does, and says so on stderr
//   HSA_MOCK_FAULT     KIND:N: the Nth dispatch (trap, memory, scratch) or copy (copy) faults
//   HSA_MOCK_OLD_ROCM  if set, behaves as ROCm 5.2, which lacks code object version 6
//   HSA_MOCK_TRACE     if set, prints each dispatch to stderr as it runs
//
// It cannot run AMDGPU code. In a kernel's place it calls the function given below, or else the
// kernel of the same name in the program's x86-64 image, if there is one.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#pragma GCC visibility push(default)

// Runs on the mock's thread, with the GPU's memory open to it. A status other than success stops
// the queue with that error.
typedef hsa_status_t hsa_mock_kernel(const char *name, const hsa_kernel_dispatch_packet_t *packet);
void hsa_mock_set_kernel(hsa_mock_kernel *kernel);

// While held, the mock starts no work.
void hsa_mock_hold(bool held);
// Reports a memory fault on the first GPU. False if no handler took it, when ROCm would abort.
bool hsa_mock_raise_memory_fault(uint64_t address);

struct hsa_mock_counts {
  int allocations, signals, queues, readers, executables; // now alive
  int pending;                                            // packets and copies
  int overtakings; // work that ended before some that was submitted earlier
  int failures;    // caused by HSA_MOCK_FAIL
};
struct hsa_mock_counts hsa_mock_counts(void);

#pragma GCC visibility pop
