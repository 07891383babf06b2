! The array and character routines that Tomte supplies give what flang's own give on the host. Each
! statement adds its result to a list, for sizes from 0 up, and the two lists are compared.
! UNSUPPORTED: late-device
! RUN: %compile -w
! RUN: %run
module library
  implicit none
  integer, parameter :: most = 20000
  type, bind(c) :: results
    integer :: count = 0
    real(8) :: values(most) = 0
  end type
  type pair
    integer :: first, second
  end type

contains

  subroutine add(list, values)
    type(results) :: list
    real(8), intent(in) :: values(:)
    integer :: i
    !$omp declare target
    list%values(list%count + 1) = size(values)
    do i = 1, size(values)
      list%values(list%count + 1 + i) = values(i)
    end do
    list%count = list%count + 1 + size(values)
  end subroutine

  subroutine add_text(list, text)
    type(results) :: list
    character(*), intent(in) :: text
    integer :: i
    !$omp declare target
    call add(list, [(real(ichar(text(i:i)), 8), i = 1, len(text))])
  end subroutine

  subroutine assignments(list, a, m, order, n)
    type(results) :: list
    real(8), pointer :: a(:), m(:, :)
    integer, pointer :: order(:)
    integer :: n, i
    type(pair) :: pairs(6)
    !$omp declare target
    call add(list, [a(1:n), 0.5d0, a(n:1:-2), (a(1:i), i = 1, n)])
    order(order(1:n)) = order(n:1:-1)
    call add(list, real(order, 8))
    a(order) = a
    forall (i = 1:n, a(i) > 1) a(order(i)) = a(i) + 1
    forall (i = 1:min(n, 3)) m(i, 1:i) = m(1:i, 4 - i)
    where (a > 2) a(order) = -a
    call add(list, [a, m])
    pairs = [(pair(i, -i), i = 1, 6)]
    pairs = [pairs(n + 1:), pairs(:n)]
    call add(list, real(pairs%second, 8))
  end subroutine

  subroutine transformations(list, a, m, n)
    type(results) :: list
    real(8) :: a(:), m(:, :)
    integer :: n, dim
    !$omp declare target
    do dim = 1, 3
      call add(list, [spread(m(:, 2:), dim, n - 1)])
    end do
    call add(list, spread(a(2), 1, n))
    call add(list, [pack(m, m > n), pack(a(:n), .true.), pack(a(:n), a(:n) > 2, a)])
    call add(list, [unpack([m], m > n, 0.25d0), unpack(a, a < n, -a)])
    call add(list, [reshape(a(:n), [2, n, 3], pad=[7d0, 8d0], order=[3, 1, 2])])
    call add(list, real([transfer(a(n:1:-1), [0]), transfer(a, 0, n), transfer(a(2), 0)], 8))
    call add(list, [transfer(transfer(a(n + 1), 0_8), 0d0)])
    call add(list, real([findloc(m, n), findloc(m > n, .true., back=.true.)], 8))
    call add(list, real(findloc(int(m), n + 3_8, mask=m > 4, kind=2), 8))
    do dim = 1, 2
      call add(list, real(findloc(mod(m, 3d0), real(n - 1), dim, back=n > 2), 8))
      call add(list, real([iall(int(m) + 16, dim, m > n), iany(int(m(:, n + 1:), 2), dim) + 0, iparity(int(m), dim)], 8))
      call add(list, [merge(1d0, 0d0, parity(m > n, dim)), anint(1d3 * norm2(m(:, n + 1:), dim))])
      call add(list, real(anint(1d2 * norm2(real(m), dim)), 8))
    end do
    call add(list, [real(findloc(a(:n), 2d0, 1), 8), merge(1d0, 0d0, parity(m > n))])
    call add(list, [real(8) :: iall(int(a(:n), 1)), iany(int(m, 8), m < n), iparity(int(-a(:n)))])
  end subroutine

  subroutine allocations(list, a, n)
    type(results) :: list
    real(8) :: a(-1:)
    integer :: n, status
    real(8), allocatable :: first(:), second(:)
    real(8), pointer :: third(:)
    !$omp declare target
    allocate(first, source=a)
    allocate(first(n), source=1d0, stat=status)
    allocate(second, mold=a(:n - 2))
    second = n
    call add(list, [second, real([lbound(first), lbound(second), min(status, 1)], 8)])
    call move_alloc(first, second)
    call add(list, [second, merge(1d0, 0d0, allocated(first)), real(lbound(second), 8)])
    allocate(third(2:n))
    third = 3
    call add(list, [third, real(size(third), 8)])
    deallocate(third)
  end subroutine

  subroutine characters(list, text, n)
    type(results) :: list
    character(*) :: text
    integer :: n
    character(4) :: words(2)
    !$omp declare target
    call add_text(list, repeat(text(2:3), n) // trim(text(:n)) // adjustl(text(:n)) // adjustr(text(n + 1:)))
    words = adjustr([text(1:4), text(5:8)])
    call add_text(list, words(1) // words(2))
    call add(list, real([index(text, text(n + 1:n + 2)), index(text, text(3:n), back=.true.), &
      index(text(:n), 'ab'), scan(text, text(n + 1:n + 1)), scan(text(:n), 'xb', back=.true.), &
      verify(text, text(:n)), verify(text, text(n + 1:), back=.true.)], 8))
  end subroutine

  ! Tomte's library has a function of this name too.
  subroutine run_all(list) bind(c, name='make_copy')
    type(results) :: list
    real(8), target :: a(6), m(3, 4)
    integer, target :: order(6)
    real(8), pointer :: to_a(:), to_m(:, :)
    integer, pointer :: to_order(:)
    integer :: n, i
    !$omp declare target
    to_a => a
    to_m => m
    to_order => order
    do n = 0, 5
      a = [3, 1, 4, 2, 5, 9]
      m = reshape([(i, i = 1, 12)], shape(m))
      order = [(i, i = n, 1, -1), (i, i = n + 1, 6)]
      call transformations(list, a, m, n)
      call allocations(list, a, n)
      call characters(list, ' ab abc ', n)
      call assignments(list, to_a, to_m, to_order, n)
    end do
  end subroutine
end module

program main
  use library
  type(results), save :: host, device
  call run_all(host)
  !$omp target map(device)
  call run_all(device)
  !$omp end target
  if (host%count < 1000 .or. device%count /= host%count) error stop 'count'
  if (any(device%values /= host%values)) then
    print *, 'the first difference is at', findloc(device%values /= host%values, .true.)
    error stop
  end if
end program
