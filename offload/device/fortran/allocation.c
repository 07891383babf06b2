// ALLOCATE, DEALLOCATE and MOVE_ALLOC. flang does the plainest cases in line.
#include "fortran/arrays.h"

// tools/flang defines this for each file. It knows a derived type only by its size.
bool tomte_fortran_may_need_initialization(size_t element_size);

// flang's values for STAT=.
enum { STATUS_OK = 0, STATUS_NOT_ALLOCATED = 11, STATUS_ALLOCATED = 12, STATUS_NO_MEMORY = 19 };

void _FortranAPointerSetBounds(struct descriptor *array, int axis, int64_t lower, int64_t upper) {
  set_extent(array, axis, upper - lower + 1);
  array->dimensions[axis].lower = lower;
}

void _FortranAAllocatableSetBounds(struct descriptor *array, int axis, int64_t lower,
                                   int64_t upper) {
  if (!array->base)
    _FortranAPointerSetBounds(array, axis, lower, upper);
}

static int report(int status, bool has_stat, const char *text) {
  if (!has_stat)
    fail_with_text(text);
  return status;
}

static int allocate(struct descriptor *array, bool has_stat) {
  if (array->base)
    return report(STATUS_ALLOCATED, has_stat, "ALLOCATE of an array that is already allocated");
  array->base = malloc(make_strides_contiguous(array) ?: 1);
  return array->base ? STATUS_OK : report(STATUS_NO_MEMORY, has_stat, "ALLOCATE found no memory");
}

int _FortranAAllocatableAllocate(struct descriptor *array, int64_t *stream, bool has_stat,
                                 const struct descriptor *message, const char *file, int line,
                                 void *copy_function) {
  if (array->type == TYPE_DERIVED && tomte_fortran_may_need_initialization(array->element_size))
    fail_with_text("a target region cannot ALLOCATE a type with default initialization, "
                   "allocatable components or a final subroutine; allocate it on the host");
  return allocate(array, has_stat);
}

int _FortranAAllocatableDeallocate(struct descriptor *array, bool has_stat,
                                   const struct descriptor *message, const char *file, int line) {
  if (!array->base)
    return report(STATUS_NOT_ALLOCATED, has_stat, "DEALLOCATE of an array that is not allocated");
  free(array->base);
  array->base = NULL;
  return STATUS_OK;
}

// flang sets the bounds afterwards. `rank` is the array's, since the mold may be a scalar.
void _FortranAAllocatableApplyMold(struct descriptor *array, const struct descriptor *mold,
                                   int rank) {
  if (array->base)
    return;
  if (array->type == TYPE_DERIVED && array->element_size != mold->element_size)
    fail_with_text("a target region cannot ALLOCATE a polymorphic variable of another type");
  array->element_size = mold->element_size;
  for (int axis = 0; axis < mold->rank; axis++)
    array->dimensions[axis] = mold->dimensions[axis];
}

int _FortranAAllocatableAllocateSource(struct descriptor *array, const struct descriptor *source,
                                       bool has_stat, const struct descriptor *message,
                                       const char *file, int line) {
  require_plain_elements(array);
  int status = allocate(array, has_stat);
  if (status == STATUS_OK)
    copy_elements(array, source);
  return status;
}

int _FortranAMoveAlloc(struct descriptor *to, struct descriptor *from, const void *type,
                       bool has_stat, const struct descriptor *message, const char *file,
                       int line) {
  if (to->base)
    require_plain_elements(to); // its components would have to be freed too
  free(to->base);
  copy_descriptor(to, from);
  from->base = NULL;
  return STATUS_OK;
}

int _FortranAPointerAllocate(struct descriptor *array, bool has_stat,
                             const struct descriptor *message, const char *file, int line,
                             void *copy_function) {
  array->base = NULL;
  return _FortranAAllocatableAllocate(array, NULL, has_stat, message, file, line, copy_function);
}

int _FortranAPointerDeallocate(struct descriptor *array, bool has_stat,
                               const struct descriptor *message, const char *file, int line) {
  return _FortranAAllocatableDeallocate(array, has_stat, message, file, line);
}
