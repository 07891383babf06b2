// Tells whether memory has changed, without keeping a copy. A digest is 0 only if the bytes cannot
// be read, as when a program passes off a device's address as the host's.
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t digest_of(uintptr_t address, size_t bytes);
// One for each piece. `piece_bytes` is a power of two from 8 to 65,536.
void digest_pieces(uintptr_t address, size_t bytes, size_t piece_bytes, uint64_t *digests);
