// A strict stand-in for libcuda.so.1, built on NVIDIA's cuda.h.
//
// It loads real cubins and PTX, and checks each call against the header's documentation. It refuses
// what the driver merely makes slow: pageable memory in an asynchronous copy, or freeing what
// pending work uses. It acts as if another thread were always capturing a graph. A breach prints
// "CUDA mock: ..." and aborts. Work is done late, by another thread, in any order that streams and
// events allow.
//
//   CUDA_MOCK_GPUS    up to eight, with commas between them. The default is sm_90. Each is an
//                     architecture and any of these:
//                       :no-memory-operations    streams cannot write values
//                       :no-concurrent-managed   as under WSL2 and on Jetson: after a launch, the
//                                                host faults on managed memory until a call has
//                                                shown it that the GPU is idle
//                       :no-peers                no direct access to or from other GPUs
//                       :pageable                says that kernels can use any host address
//                       :small                   48 MiB of memory, and not 16 GiB
//   CUDA_MOCK_SEED    seeds the order and the delays
//   CUDA_MOCK_FAIL    N: the Nth call that can fail does, and says so on stderr
//   CUDA_MOCK_FAULT   memory:N: the Nth of the program's kernels meets an illegal address
//
// As with the real driver, an empty CUDA_VISIBLE_DEVICES hides the GPUs, a forked child cannot use
// it, and it shuts down in an exit handler that cuInit registers.
//
// It cannot run GPU code. In a kernel's place it calls the kernel of the same name in the program's
// x86-64 image, if there is one.
#pragma once

#include <stdbool.h>

#pragma GCC visibility push(default)

// While held, the mock starts no work.
void cuda_mock_hold(bool held);

// The next cuStreamQuery first calls the function, while other threads can still use the mock.
void cuda_mock_before_next_stream_query(void (*function)(void));

// The Nth call from now that builds, changes or launches a graph fails. 0 is none.
void cuda_mock_refuse_graph_call(int number);

struct cuda_mock_counts {
  int contexts, allocations, registrations, streams, events, modules, graphs; // now alive
  int kernels;                                                       // the program's, ever launched
  int graphs_built, node_updates, graph_launches, kernels_in_graphs; // of the program's kernels
  int event_records;
  int host_copies;                // to or from the host
  int peer_copies, direct_copies; // between two GPUs, and those of them with peer access
  int waits_for_peers;            // of a stream for an event of another GPU
  int output_flushes;             // calls that waited for work that may have printed
  int ptx_architecture;           // the target of the program's PTX that was last compiled
};
struct cuda_mock_counts cuda_mock_counts(void);

#pragma GCC visibility pop
