// Shared memory with a store buffer for each thread. Stores to different addresses drain in any
// order, except that a release store waits for all earlier ones. Loads are not reordered.
//
// A model defines THREADS and WORDS. Each process has its number in `me`.

#define DEPTH 3

byte memory[WORDS];

typedef store_buffer {
  byte count;
  byte address[DEPTH];
  byte value[DEPTH];
  bool releases[DEPTH]
};
store_buffer buffers[THREADS];

#define drained (buffers[me].count == 0)
#define buffered_at(n, word) (buffers[me].count > n && buffers[me].address[n] == (word))
#define pending(word) (buffered_at(0, word) || buffered_at(1, word) || buffered_at(2, word))
#define load(word) \
  (buffered_at(2, word) -> buffers[me].value[2] : \
  (buffered_at(1, word) -> buffers[me].value[1] : \
  (buffered_at(0, word) -> buffers[me].value[0] : memory[word])))

inline buffer_store(word, stored, is_release) {
  atomic {
    buffers[me].count < DEPTH;
    buffers[me].address[buffers[me].count] = word;
    buffers[me].value[buffers[me].count] = stored;
    buffers[me].releases[buffers[me].count] = is_release;
    buffers[me].count++
  }
}

#define store_relaxed(word, stored) buffer_store(word, stored, false)
#define store_release(word, stored) buffer_store(word, stored, true)
#define fence() drained

// Read-modify-writes act on memory at once. `ready` is what they wait for first.
#define ORDERED(word) drained
#define RELAXED(word) (!pending(word))
#define fetch_add(order, word, amount, old) \
  atomic { order(word); old = memory[word]; memory[word] = (old + (amount)) & 255 }
#define exchange(order, word, stored, old) \
  atomic { order(word); old = memory[word]; memory[word] = stored }
#define compare_and_swap(order, word, expected, stored, won) \
  atomic { order(word); won = memory[word] == (expected); \
           memory[word] = (won -> (stored) : memory[word]) }

#define may_drain(n) (buffers[me].count > n && (n == 0 || (!buffers[me].releases[n] && \
  buffers[me].address[0] != buffers[me].address[n] && \
  buffers[me].address[n - (n > 0)] != buffers[me].address[n])))

inline drain(n) {
  memory[buffers[me].address[n]] = buffers[me].value[n];
  for (i : n .. DEPTH - 2) {
    buffers[me].address[i] = buffers[me].address[i + 1];
    buffers[me].value[i] = buffers[me].value[i + 1];
    buffers[me].releases[i] = buffers[me].releases[i + 1]
  }
  buffers[me].address[DEPTH - 1] = 0;
  buffers[me].value[DEPTH - 1] = 0;
  buffers[me].releases[DEPTH - 1] = false;
  buffers[me].count--;
  i = 0
}

active [THREADS] proctype drainer() {
  byte me = _pid, i;
end:
  do
  :: d_step { may_drain(0); drain(0) }
  :: d_step { may_drain(1); drain(1) }
  :: d_step { may_drain(2); drain(2) }
  od
}
