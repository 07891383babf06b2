// From the PTX in a gcc image to the PTX that is given to the driver. docs/gcc-offloading.md has
// the outline, and each pass has its argument at the head of its file.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WARP_LANES = 32, FLAT_BLOCK = 256 };

enum ptx_form {
  // gcc's entry and runtime. The parameters are the argument block's address, the soft stacks'
  // address and the size of one. A block is 32 by the team's threads.
  FORM_GCC,
  // The others' parameters are the first `word_count` words of the argument block.
  FORM_ONE_THREAD,
  FORM_ONE_WARP,
  FORM_LOOP, // any number of blocks of FLAT_BLOCK threads
  // Any number of blocks, of one warp for serial code and at least one more if it `has_workers`. A
  // first parameter has the limit on a team's threads, or 0.
  FORM_TEAMS,
};

// What a warp takes of a loop at a time.
enum ptx_share {
  SHARE_LANES, // an iteration for each lane
  SHARE_SIMD,  // a stretch, which gcc's code divides among the lanes
  SHARE_ONE,   // one iteration, which has a `simd` loop inside
};

// The trip count is a constant, plus perhaps the low bits of a word of the argument block.
struct trip_guess {
  bool is_known;
  uint32_t word, word_bits;
  uint64_t addend;
};

struct ptx_kernel {
  const char *name; // given by the caller
  enum ptx_form form;
  // In FORM_GCC.
  size_t stack_bytes; // for each warp
  char refusal[120];  // why it has not been rewritten, to follow "since"
  // In the others.
  uint32_t word_count;
  // In FORM_LOOP.
  enum ptx_share share;
  struct trip_guess trips;
  // In FORM_TEAMS.
  bool has_teams, has_workers, has_simd;
};

struct ptx_translation {
  struct ptx_kernel *kernels;
  size_t kernel_count;
  const char *const *variables; // that the host will look up
  size_t variable_count;
  const char *ban; // why nothing may be rewritten, or NULL
  uint32_t multiprocessors;
};

// Returns the modules to load, and fills in the kernels. In the input and the result, each module
// ends in a zero byte, and `size` is their total. Malformed text is safe. The caller frees the
// result.
char *ptx_translate(const char *modules, size_t *size, const struct ptx_translation *translation);

// For FORM_LOOP, given the argument that `trips` names and how many blocks the device holds at
// once.
uint32_t ptx_choose_blocks(const struct ptx_kernel *kernel, uint64_t word, uint32_t multiprocessors,
                           uint32_t resident_blocks);
