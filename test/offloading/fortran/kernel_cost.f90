! The link folds the runtime and the regions into each kernel, which then needs no stack. A team's
! array is in shared memory, and `exp` is NVIDIA's own.
! REQUIRES: nvptx
! RUN: %compile -Xoffload-linker -v 2>&1 | FileCheck %s --implicit-check-not='{{ [1-9][0-9]*}} bytes stack' --implicit-check-not=omp_par
! RUN: %run
! CHECK-DAG: {{ 8[0-9][0-9][0-9]| 9[0-9][0-9][0-9]}} bytes smem
program kernel_cost
  implicit none
  integer, parameter :: n = 64
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: tile(0:31, 0:31), total
  integer :: i, j, row, column

  allocate(a(n, n), b(n, n))
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, n
    do i = 1, n
      a(i, j) = exp(real(i, 8) / j)
    end do
  end do

  !$omp target teams distribute collapse(2) private(tile)
  do column = 1, n, 32
    do row = 1, n, 32
      !$omp parallel do collapse(2)
      do j = 0, 31
        do i = 0, 31
          tile(i, j) = a(row + i, column + j)
        end do
      end do
      !$omp parallel do collapse(2)
      do i = 0, 31
        do j = 0, 31
          b(column + j, row + i) = tile(i, j)
        end do
      end do
    end do
  end do
  if (any(b /= transpose(a))) error stop 'transpose'

  total = 0
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, n
    total = total + log(b(1, i))
  end do
  if (abs(total - n * (n + 1) / 2) > 1d-9) error stop 'reduction'
end program
