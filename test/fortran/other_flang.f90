! A release of flang other than the one that built our module can use it.
! REQUIRES: clang
! RUN: flang-new-19 -fopenmp -I%lib/include/flang -L%lib -Wl,-rpath,%lib %s -o %t
! RUN: %run
program other_flang
  use omp_lib
  use iso_c_binding
  implicit none
  type(c_ptr) :: block

  block = omp_alloc(8_c_size_t, omp_default_mem_alloc)
  if (.not. c_associated(block)) error stop 'no memory'
  call omp_free(block, omp_default_mem_alloc)
  if (omp_get_num_threads() /= 1) error stop 'not serial'
end program
