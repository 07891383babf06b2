#include "support/digest.h"

#include "support/basics.h"

#include <assert.h>
#include <errno.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16 };

static uint64_t mix(uint64_t digest, uint64_t word) {
  return ((digest ^ digest >> 32) + word) * 0x9e3779b97f4a7c15U ?: 1;
}

// The kernel does the reading, so a bad address is an error and not a crash.
static bool read_block(uint64_t *block, uintptr_t address, size_t bytes) {
  int programs_errno = errno;
  block[(bytes - 1) / sizeof *block] = 0;
  struct iovec to = {block, bytes}, from = {(void *)address, bytes};
  bool is_read = process_vm_readv(getpid(), &to, 1, &from, 1, 0) == (ssize_t)bytes;
  errno = programs_errno;
  return is_read;
}

void digest_pieces(uintptr_t address, size_t bytes, size_t piece_bytes, uint64_t *digests) {
  assert(piece_bytes % sizeof(uint64_t) == 0 && BLOCK_BYTES % piece_bytes == 0);
  uint64_t *block = allocate(roundup(MIN(bytes, BLOCK_BYTES), sizeof *block));
  for (size_t done = 0; done < bytes; done += BLOCK_BYTES) {
    size_t size = MIN(bytes - done, BLOCK_BYTES);
    bool is_read = read_block(block, address + done, size);
    for (size_t piece = 0; piece < size; piece += piece_bytes) {
      uint64_t digest = is_read;
      for (size_t at = piece; digest && at < MIN(piece + piece_bytes, size); at += sizeof *block)
        digest = mix(digest, block[at / sizeof *block]);
      *digests++ = digest;
    }
  }
  free(block);
}

uint64_t digest_of(uintptr_t address, size_t bytes) {
  size_t count = howmany(bytes, BLOCK_BYTES);
  uint64_t *blocks = allocate(count * sizeof *blocks), digest = 1;
  digest_pieces(address, bytes, BLOCK_BYTES, blocks);
  for (size_t index = 0; digest && index < count; index++)
    digest = blocks[index] ? mix(digest, blocks[index]) : 0;
  free(blocks);
  return digest;
}
