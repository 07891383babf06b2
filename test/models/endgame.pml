// loop/endgame.c: exactly one thread runs the last chunk. There is one word, so the order of
// stores does not come into it.
// RUN: %S/Inputs/verify %s | FileCheck %s --check-prefix=HOLDS
// RUN: %S/Inputs/verify %s GIVES_UP_BLINDLY | FileCheck %s --check-prefix=LOSES
// HOLDS: errors: 0
// LOSES: assertion violated

#define THREADS 4
#define STEALING 8
#define LAST_CHUNK_TAKEN 16

byte progress, last_chunks, finished;

active [THREADS] proctype member() {
  byte word;
  atomic { progress++; word = progress };
  if
  :: word == THREADS -> last_chunks++
  :: else ->
    do
    :: word < THREADS -> word = progress
    :: word < THREADS ->
      atomic {
#ifdef GIVES_UP_BLINDLY
        progress = progress | STEALING;
#else
        progress = (progress == word -> word | STEALING : progress);
#endif
        word = progress
      }
    :: else -> break
    od;
    if
    :: word == THREADS
    :: else ->
      atomic {
        last_chunks = last_chunks + !(progress & LAST_CHUNK_TAKEN);
        progress = progress | LAST_CHUNK_TAKEN
      }
    fi
  fi;
  atomic { finished++; assert(finished < THREADS || last_chunks == 1) }
}
