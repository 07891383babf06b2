! flang's kernels use loop entry points of their own, and its arrays are mapped with descriptors.
! RUN: %compile -cpp -DNESTING -g
! RUN: %run
! RUN: %compile -cpp -O0
! RUN: %run
! Device LTO folds the runtime into plain loops, which then call nothing and need no stack.
! RUN: %compile -cpp -Xoffload-linker -v 2>&1 | FileCheck %s --implicit-check-not='{{ [1-9][0-9]*}} bytes stack'
! RUN: %run
! CHECK-COUNT-3: {{ }}0 bytes stack frame
program kernels
  use omp_lib
  implicit none
  integer, parameter :: n = 300
  integer, allocatable :: a(:, :), b(:, :)
  integer :: i, j, total
  integer(8) :: wide
  logical :: on_host

  allocate(a(n, n), b(n, n), source=0)
  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  if (on_host) error stop 'on the host'

  !$omp target teams distribute parallel do collapse(2)
  do j = 1, n
    do i = 1, n
      a(i, j) = a(i, j) + 1
    end do
  end do
  if (any(a /= 1)) error stop 'distribute parallel do'

  total = 5
  !$omp target teams distribute parallel do collapse(2) reduction(+: total)
  do j = 1, n
    do i = 1, n
      total = total + a(i, j)
    end do
  end do
  if (total /= n * n + 5) error stop 'reduction'

#ifdef NESTING
  !$omp target teams distribute
  do wide = 1, n
    !$omp parallel do
    do i = 1, n
      a(i, wide) = a(i, wide) + i
    end do
  end do
  if (any(a /= spread([(i + 1, i = 1, n)], 2, n))) error stop 'a region in each team'

  !$omp target teams distribute
  do j = 1, n
    !$omp parallel do
    do i = 1, n
      a(i, j) = a(i, j) - 1
    end do
    !$omp parallel do
    do i = 1, n
      b(i, j) = a(n + 1 - i, j)
    end do
  end do
  if (any(b /= spread([(n + 1 - i, i = 1, n)], 2, n))) error stop 'two regions in each team'

  !$omp target parallel
  !$omp do
  do i = 1, n
    a(i, 1) = a(i, 1) * 2
  end do
  !$omp do
  do i = 1, n
    b(i, 1) = b(i, 1) - a(n + 1 - i, 1) / 2
  end do
  !$omp end target parallel
  if (any(b(:, 1) /= 0)) error stop 'two loops in a region'
#endif
end program
