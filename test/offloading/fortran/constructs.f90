! Loops, reductions and regions in flang's kernels. Each region has the team's threads, and they
! share the variables of the code around it.
! UNSUPPORTED: late-device
! RUN: %compile -cpp -O0 -c -DSECOND_FILE -o %t.o
! RUN: %compile -cpp -g %t.o
! RUN: env OMP_NUM_THREADS=4 %run
#ifdef SECOND_FILE

subroutine add_in_parallel(row, n, amount, threads)
  use omp_lib
  implicit none
  integer :: n, row(n), amount, threads, i, copy(n)
  !$omp declare target
  !$omp parallel num_threads(4)
  !$omp do
  do i = 1, n
    copy(i) = row(i) + amount
    if (i == 1) threads = omp_get_num_threads()
  end do
  !$omp do
  do i = 1, n
    row(i) = copy(n + 1 - i)
  end do
  !$omp end parallel
end subroutine

#else

module constructs
  use omp_lib
  implicit none
  integer, parameter :: n = 300
  integer, allocatable :: a(:, :), b(:, :)
  interface
    subroutine add_in_parallel(row, n, amount, threads)
      integer :: n, row(n), amount, threads
      !$omp declare target
    end subroutine
  end interface

contains

  subroutine combined_loops()
    integer :: i, j, total, teams(7)
    logical :: on_host
    !$omp target map(from: on_host)
    on_host = omp_get_device_num() == omp_get_num_devices()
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
    !$omp target teams distribute parallel do collapse(2) reduction(+: total) num_teams(7)
    do j = 1, n
      do i = 1, n
        total = total + a(i, j)
      end do
    end do
    if (total /= n * n + 5) error stop 'reduction'

    teams = 0
    !$omp target teams num_teams(7)
    teams(omp_get_team_num() + 1) = omp_get_num_teams()
    !$omp end target teams
    if (any(teams /= 7)) error stop 'num_teams'
  end subroutine

  subroutine regions_in_teams()
    integer :: i, j, row(n), offset, total, threads(n), sums(n)
    integer(8) :: wide
    a = -2**omp_get_team_num() ! an integer power puts a helper of flang's first in the device code
    !$omp target teams distribute
    do wide = 1, n
      !$omp parallel do
      do i = 1, n
        a(i, wide) = i
      end do
    end do
    if (any(a /= spread([(i, i = 1, n)], 2, n))) error stop 'a region in each team'

    !$omp target teams distribute private(row, offset, total) thread_limit(64) map(from: threads)
    do j = 1, n
      offset = 2 * j
      !$omp parallel do num_threads(3)
      do i = 1, n
        row(i) = a(i, j) + offset
        if (i == 1) threads(j) = omp_get_num_threads()
      end do
      total = j
      !$omp parallel do reduction(+: total)
      do i = 1, n
        b(i, j) = row(n + 1 - i)
        total = total + row(i)
      end do
      sums(j) = total
    end do
    if (any(threads /= 3)) error stop 'the threads of a region'
    do j = 1, n
      if (any(b(:, j) /= [(n + 1 - i + 2 * j, i = 1, n)])) error stop 'two regions in each team'
      if (sums(j) /= j + n * (n + 1) / 2 + 2 * j * n) error stop 'a reduction in each team'
    end do
  end subroutine

  ! flang would have every thread run the statements around a lone region.
  subroutine statements_around_region()
    integer :: visits(n), i, j
    visits = 0
    !$omp target teams distribute
    do j = 1, n
      !$omp atomic
      visits(j) = visits(j) + 1
      !$omp parallel do
      do i = 1, n
        a(i, j) = visits(j)
      end do
    end do
    if (any(a /= 1)) error stop 'an atomic before a region'
    !$omp target teams distribute
    do j = 1, n
      visits(j) = 2 * visits(j) + 1
      !$omp parallel do
      do i = 1, n
        a(i, j) = visits(j)
      end do
      visits(j) = visits(j) + sum(a(:, j))
    end do
    if (any(visits /= 3 + 3 * n)) error stop 'statements around a region'
  end subroutine

  ! flang copies characters with memmove, which must happen once however many threads the team has.
  subroutine copies_between_regions()
    character(64) :: text(n)
    integer :: i, j
    text = repeat('abcd', 16)
    !$omp target teams distribute
    do j = 1, n
      text(j)(1:63) = text(j)(2:64)
      !$omp parallel do
      do i = 1, 64
        a(i, j) = iachar(text(j)(i:i))
      end do
      text(j)(1:63) = text(j)(2:64)
    end do
    if (any(a(1, :) /= iachar('b')) .or. any(text(:)(1:2) /= 'cd')) error stop 'memmove'
  end subroutine

  ! One array is too large for shared memory, and the other's size is not a constant.
  subroutine large_team_variables(length)
    integer :: length, i, j, large(20000), varying(length), total
    total = 0
    !$omp target teams distribute private(large, varying) num_teams(4) reduction(+: total)
    do j = 1, 8
      !$omp parallel do
      do i = 1, size(large)
        large(i) = j
      end do
      !$omp parallel do
      do i = 1, length
        varying(i) = large(size(large) + 1 - i)
      end do
      total = total + sum(varying)
    end do
    if (total /= 36 * length) error stop 'large variables'
  end subroutine

  subroutine regions_without_teams()
    integer :: i, arrivals, threads
    a(:, 1) = [(i, i = 1, n)]
    arrivals = 0
    !$omp target parallel num_threads(4) map(arrivals)
    !$omp do
    do i = 1, n
      a(i, 1) = a(i, 1) * 2
    end do
    !$omp do
    do i = 1, n
      b(i, 1) = a(n + 1 - i, 1) / 2
    end do
    !$omp atomic
    arrivals = arrivals + 1
    !$omp end target parallel
    if (any(b(:, 1) /= [(n + 1 - i, i = 1, n)])) error stop 'two loops in a region'
    if (arrivals /= 4) error stop 'target parallel'

    !$omp target map(from: threads)
    block
      integer :: row(n)
      row = b(:, 1)
      call add_in_parallel(row, n, 5, threads)
      b(:, 1) = row
    end block
    !$omp end target
    if (any(b(:, 1) /= [(i + 5, i = 1, n)])) error stop 'a region in a routine'
    if (threads /= 4) error stop 'the threads of a region in a routine'
  end subroutine
end module

program main
  use constructs
  allocate(a(n, n), b(n, n), source=0)
  call combined_loops()
  call regions_in_teams()
  call statements_around_region()
  call copies_between_regions()
  call large_team_variables(1000)
  call regions_without_teams()
end program

#endif
