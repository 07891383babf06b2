! An element that an iteration updates in its inner loops is stored once, and only if it has changed.
! Where another access might see it, every update goes to memory. Loops that walk across the columns
! are turned round.
! UNSUPPORTED: late-device
! RUN: %compile -w %if nvptx %{ -Xoffload-linker --save-temps %}
! RUN: %if nvptx %{ awk '/\.entry/ { gsub(/.*sumsP|_l[0-9]*\(/, ""); name = $0 } /^\$L__unaligned:/ { name = "" } /st\.global\.[bf]64/ { print name }' *.s \
! RUN:   | grep -v -e QQmain -e count_iterations | uniq -u | sort | xargs | grep -x 'across_columns in_several_loops nested under_condition' %}
! RUN: %if nvptx %{ test $(cat *.s | grep -c '\.reg .*tomte_row_length') = 2 %}
! RUN: %run
module sums
  implicit none
contains
  subroutine in_several_loops(a, b, n, reach)
    integer :: n, reach, i, k
    real(8) :: a(-9:n + 9), b(n)
    !$omp target teams distribute parallel do
    do i = 1, n
      do k = -reach, -1
        b(i) = b(i) + a(i + k)
      end do
      do k = 1, reach
        b(i) = b(i) + 2 * a(i + k)
      end do
    end do
  end subroutine

  ! `place` is far outside `b` wherever the condition never holds.
  subroutine under_condition(a, b, place, n)
    real(8) :: a(:), b(:)
    integer :: place(:), n, i, k
    !$omp target teams distribute parallel do
    do i = 1, n
      do k = 1, n
        if (mod(i, 2) == 0 .and. a(k) > i) b(place(i)) = b(place(i)) + 1
      end do
    end do
  end subroutine

  subroutine nested(b, n, reach)
    real(8), allocatable :: b(:)
    integer :: n, reach, i, j, k
    !$omp target teams distribute parallel do
    do i = 1, n
      b(i) = 1
      do j = 1, reach
        do k = j, reach
          b(i) = 2 * b(i) + k
        end do
      end do
    end do
  end subroutine

  ! The two subscripts of `b` are equal.
  subroutine with_second_subscript(b, place, n, reach)
    real(8) :: b(:)
    integer :: place(:), n, reach, i, k
    !$omp target teams distribute parallel do
    do i = 1, n
      do k = 1, reach
        b(i) = b(i) + b(place(i))
      end do
    end do
  end subroutine

  subroutine with_changing_subscript(b, place, n, reach)
    real(8) :: b(:, :)
    integer :: place(:), n, reach, i, k
    !$omp target teams distribute parallel do
    do i = 1, n
      do k = 1, reach
        b(place(i), i) = b(place(i), i) + k
        place(i) = place(i) + 1
      end do
    end do
  end subroutine

  ! Counts that are negative, and that need all 32 bits or more.
  subroutine count_iterations(counts, first, last, far)
    integer(8) :: counts(2), far, k
    integer :: first, last, i
    !$omp target
    counts = 0
    do i = first, last
      counts(1) = counts(1) + 1
    end do
    do k = first, far
      counts(2) = counts(2) + 1
    end do
    !$omp end target
  end subroutine

  subroutine across_columns(b, rows, columns)
    integer :: rows, columns, i, j
    real(8) :: b(rows, columns)
    !$omp target teams distribute parallel do collapse(2)
    do i = 1, rows
      do j = 1, columns
        b(i, j) = b(i, j) + i + 1000 * j
      end do
    end do
  end subroutine
end module

program elements
  use sums
  implicit none
  integer, parameter :: n = 300
  real(8) :: a(-9:n + 9), grid(5, n), total
  real(8), allocatable :: b(:)
  integer :: place(n), i, j, reach
  integer(8) :: counts(2)

  a = [(i, i = -9, n + 9)]
  allocate(b(n))
  do reach = 0, 9
    b = 7
    call in_several_loops(a, b, n, reach)
    if (any(b /= 7 + 3 * reach * a(1:n) + reach * (reach + 1) / 2)) error stop 'several loops'
  end do

  b = 0
  place = [(merge(i, 2000000000, mod(i, 2) == 0), i = 1, n)]
  call under_condition(a(1:n), b, place, n)
  if (any(b(1::2) /= 0) .or. any(b(2::2) /= n - a(2:n:2))) error stop 'condition'

  call nested(b, n, 2)
  if (any(b /= 18)) error stop 'nested'
  call nested(b, n, 0)
  if (any(b /= 1)) error stop 'nested, with no update'

  place = [(i, i = 1, n)]
  call with_second_subscript(b, place, n, 5)
  if (any(b /= 32)) error stop 'second subscript'

  grid = 0
  place = 1
  call with_changing_subscript(grid, place, n, 5)
  if (any(grid /= spread(a(1:5), 2, n))) error stop 'changing subscript'

  grid = 0
  call across_columns(grid, 5, n)
  if (any(grid /= spread(a(1:5), 2, n) + 1000 * spread(a(1:n), 1, 5))) error stop 'across columns'

  call count_iterations(counts, 2000000000, -2000000000, -5000000000_8)
  if (any(counts /= 0)) error stop 'negative counts'
  call count_iterations(counts, -2000000000, 2000000000, 5000000000_8)
  if (any(counts /= [4000000001_8, 7000000001_8])) error stop 'long counts'

  total = 0
  reach = n
  !$omp target teams distribute parallel do collapse(2) reduction(+: total)
  do i = 1, 5
    do j = 1, reach
      total = total + grid(i, j)
    end do
  end do
  if (total /= sum(grid)) error stop 'reduction across columns'
end program
