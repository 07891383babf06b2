! Microseconds for constructs that map two small arrays, with each kind of dummy argument.
! docs/fortran.md has the command.
#ifdef SHAPE
  SHAPE
  integer :: row, i, j
  if (row <= 2) then
    !$omp target teams distribute parallel do collapse(2) map(tofrom: a) map(to: b)
    do j = 1, n
      do i = 1, n
        a(i, j) = a(i, j) + b(i, j)
      end do
    end do
  else if (row == 3) then
    !$omp target enter data map(to: a, b)
    !$omp target exit data map(from: a, b)
  else
    !$omp target update to(a)
    !$omp target update from(b)
  end if
#undef SHAPE
#else
module shapes
  implicit none
  integer, parameter :: n = 32
contains
  subroutine explicit_shape(a, b, row)
#define SHAPE real(8) :: a(n, n), b(n, n)
#include "descriptors.f90"
  end subroutine
  subroutine assumed_shape(a, b, row)
#define SHAPE real(8) :: a(:, :), b(:, :)
#include "descriptors.f90"
  end subroutine
  subroutine allocatable_array(a, b, row)
#define SHAPE real(8), allocatable :: a(:, :), b(:, :)
#include "descriptors.f90"
  end subroutine
end module

program descriptors
  use omp_lib
  use shapes
  implicit none
  integer, parameter :: repeats = 500, rounds = 7
  character(22) :: rows(4) = [character(22) :: 'kernel, data present', 'kernel with copies', &
    'enter and exit data', 'update to and from']
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: best(3), start
  integer :: row, round, shape, i

  allocate(a(n, n), b(n, n), source=1d0)
  print '(22x, 3a13)', 'explicit', 'assumed', 'allocatable'
  do row = 1, size(rows)
    best = huge(best)
    !$omp target data map(a, b) if(row == 1 .or. row == 4)
    do round = 1, rounds
      do shape = 1, 3
        start = omp_get_wtime()
        do i = 1, repeats
          if (shape == 1) call explicit_shape(a, b, row)
          if (shape == 2) call assumed_shape(a, b, row)
          if (shape == 3) call allocatable_array(a, b, row)
        end do
        best(shape) = min(best(shape), (omp_get_wtime() - start) / repeats * 1d6)
      end do
    end do
    !$omp end target data
    print '(a, 3f13.2)', rows(row), best
  end do
  if (any(a /= 1 + 2 * 3 * rounds * repeats)) error stop 'wrong result'
end program
#endif
