! gfortran's loops are rewritten too, with their descriptors and arguments by reference.
! RUN: %compile -foffload-options=-latomic
! RUN: %build/test/ptx/translate_ptx %t > forms && FileCheck %s < forms
! RUN: %run
module kernels
  implicit none
  real(8), allocatable :: field(:, :)
contains
  ! CHECK-DAG: smooth$_omp_fn$0: lanes
  subroutine smooth(from, to, weight)
    real(8), intent(in) :: from(0:, 0:), weight
    real(8), intent(inout) :: to(0:, 0:)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2) map(to: from) map(to)
    do j = 1, ubound(from, 2) - 1
      do i = 1, ubound(from, 1) - 1
        to(i, j) = weight * (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1))
      end do
    end do
  end subroutine

  ! CHECK-DAG: summarise$_omp_fn$0: lanes
  subroutine summarise(total, largest, bits)
    real(8), intent(inout) :: total, largest
    integer, intent(inout) :: bits
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2) reduction(+: total) &
    !$omp   reduction(max: largest) reduction(ior: bits)
    do j = 1, size(field, 2)
      do i = 1, size(field, 1)
        total = total + field(i, j)
        largest = max(largest, field(i, j))
        bits = ior(bits, j)
      end do
    end do
  end subroutine

  ! CHECK-DAG: column_sums$_omp_fn$0: teams
  subroutine column_sums(values, sums, rows, columns)
    integer, intent(in) :: rows, columns
    real(8), intent(in) :: values(rows, columns)
    real(8), intent(out) :: sums(columns)
    real(8) :: partial
    integer :: i, j
    !$omp target teams distribute private(partial)
    do j = 1, columns
      partial = 0
      !$omp parallel do reduction(+: partial)
      do i = 1, rows
        partial = partial + values(i, j)
      end do
      sums(j) = partial
    end do
  end subroutine

  ! CHECK-DAG: backwards$_omp_fn$0: simd
  subroutine backwards(values, step)
    real(8), intent(inout) :: values(:)
    integer, intent(in) :: step
    integer :: i
    !$omp target teams loop
    do i = size(values), 1, -step
      values(i) = -values(i)
    end do
  end subroutine
end module

program rewrites
  use kernels
  implicit none
  integer, parameter :: rows = 301, columns = 200
  real(8) :: smoothed(rows, columns), sums(columns), total, largest
  integer :: i, j, bits

  field = reshape([((i + 2 * j, i = 1, rows), j = 1, columns)], [rows, columns])
  smoothed = field
  smoothed(2:rows - 1, 2:columns - 1) = 0
  call smooth(field, smoothed, 0.25d0)
  if (any(smoothed /= field)) error stop 1

  total = 1
  largest = 0
  bits = 0
  call summarise(total, largest, bits)
  if (total /= 1 + sum(field) .or. largest /= maxval(field) .or. bits /= 255) error stop 2

  call column_sums(field, sums, rows, columns)
  if (any(sums /= sum(field, 1))) error stop 3

  call backwards(sums, 3)
  if (count(sums < 0) /= (columns + 2) / 3 .or. sums(columns) > 0) error stop 4
end program
