! Each thread has room for automatic arrays of several KiB, as a column's physics needs, and gets it
! back after each call.
! UNSUPPORTED: late-device
! RUN: %compile
! RUN: %run
module physics
  implicit none
contains
  subroutine reverse(column, levels)
    integer :: levels, k
    real(8) :: column(levels), saved(levels), doubled(levels)
    !$omp declare target
    do k = 1, levels
      saved(k) = column(levels + 1 - k)
      doubled(k) = 2 * column(k)
    end do
    do k = 1, levels
      column(k) = doubled(levels + 1 - k) - saved(k)
    end do
  end subroutine

  subroutine check(levels, columns)
    integer :: levels, columns, i, k
    real(8), allocatable :: field(:, :), before(:, :)
    real(8) :: work(levels)
    before = reshape([(i, i = 1, levels * columns)], [levels, columns])
    field = before
    !$omp target teams distribute parallel do num_teams(2) thread_limit(32)
    do i = 1, columns
      call reverse(field(:, i), levels)
    end do
    if (any(field /= before(levels:1:-1, :))) error stop 'in a routine'
    !$omp target teams distribute parallel do private(work, k) num_teams(2) thread_limit(32)
    do i = 1, columns
      do k = 1, levels
        work(k) = field(levels + 1 - k, i)
      end do
      do k = 1, levels
        field(k, i) = work(k)
      end do
    end do
    if (any(field /= before)) error stop 'private'
  end subroutine
end module

program main
  use physics
  call check(5, 3000)
  call check(450, 3000)
end program
