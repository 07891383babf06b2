! A combined loop runs each iteration once, whether it is shorter than a team or far longer than the
! grid, and under num_teams.
! UNSUPPORTED: late-device
! RUN: %compile -w -fopenmp-version=52
! RUN: %run
program long_loops
  implicit none
  integer, parameter :: lengths(*) = [1, 33, 3001, 100003, 9000011, 30000001]
  integer(1), allocatable :: visits(:)
  integer :: turn, n, i, total

  do turn = 1, size(lengths)
    n = lengths(turn)
    allocate(visits(n + 200), source=0_1)
    total = 0
    !$omp target data map(visits)
    !$omp target teams distribute parallel do
    do i = 1, n
      visits(i) = visits(i) + 1_1
    end do
    !$omp target teams distribute parallel do num_teams(7)
    do i = 1, n
      visits(i) = visits(i) + 2_1
    end do
    !$omp target teams distribute parallel do reduction(+: total) num_teams(min(n / 64 + 1, 2000)) if(parallel: n > 40)
    do i = 1, min(n, 100003)
      total = total + visits(i)
    end do
    !$omp end target data
    if (any(visits(:n) /= 3) .or. any(visits(n + 1:) /= 0)) error stop 'visits'
    if (total /= 3 * min(n, 100003)) error stop 'total'
    deallocate(visits)
  end do
end program
