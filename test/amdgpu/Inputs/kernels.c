// Kernels that ask different things of a launch. Only their descriptors and metadata are used.
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define LDS __attribute__((address_space(3)))

__attribute__((visibility("protected"))) int counter = 41;

KERNEL empty(void) {}

KERNEL plain(void *environment, long *data, long value) { *data = value; }

// It may read any hidden argument, so the metadata lists them all.
KERNEL hidden(void *environment, long *data, long index) {
  extern LDS char dynamic[];
  const __attribute__((address_space(4))) char *arguments = __builtin_amdgcn_implicitarg_ptr();
  *data = arguments[index] + dynamic[index] + (long)__builtin_amdgcn_queue_ptr();
}

KERNEL calls_indirectly(void *environment, long *data, void (*function)(long *)) {
  long local[8];
  function(local);
  *data = local[1];
}

KERNEL packs_arguments(int first, int second) { counter = first + second; }

#define FOUR(name) long name##0, long name##1, long name##2, long name##3
#define SIXTEEN(name) FOUR(name##0), FOUR(name##1), FOUR(name##2), FOUR(name##3)
#define SIXTY_FOUR(name) SIXTEEN(name##0), SIXTEEN(name##1), SIXTEEN(name##2), SIXTEEN(name##3)

KERNEL wide(void *environment, long *data, long value, SIXTY_FOUR(a), SIXTY_FOUR(b), SIXTY_FOUR(c),
            SIXTY_FOUR(d)) {}
