! Arrays with descriptors: mapping them, assigning them in kernels, and their names in messages.
! UNSUPPORTED: amdgcn
! RUN: %compile -g -fopenmp-version=51 -w
! RUN: %run
! A mapped array costs one copy each way, and a descriptor or a private array none.
! RUN: env LIBOMPTARGET_INFO=32 %run copies 2>&1 | FileCheck %s --implicit-check-not=cop
! CHECK: cop{{.*}} density to the device
! CHECK: cop{{.*}} density to the host
! CHECK: cop{{.*}} implied to the device
! CHECK: cop{{.*}} implied to the host
! RUN: not %run absent 2>&1 | FileCheck %s --check-prefix=ABSENT
! ABSENT: arrays.f90:{{[0-9]+:[0-9]+}}: density(2:5){{.*}}present
! RUN: not %run deep 2>&1 | grep 'a type with allocatable components'
module arrays
  use iso_c_binding
  use omp_lib
  implicit none
  type particle
    real :: mass, position(3)
  end type
  type field
    integer :: count
    real, allocatable :: values(:)
  end type
  integer :: order
  integer, allocatable :: table(:)
  !$omp declare target(table)

contains

  integer function looked_up(i)
    integer, intent(in) :: i
    !$omp declare target
    looked_up = table(i) + lbound(table, 1)
  end function

  subroutine double_all(row, n)
    integer :: n, row(n)
    !$omp declare target
    row = 2 * row
  end subroutine

  subroutine add_bounds(x)
    integer :: x(-1:, :), i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, ubound(x, 2)
      do i = -1, ubound(x, 1)
        x(i, j) = x(i, j) + size(x) + lbound(x, 1)
      end do
    end do
  end subroutine

  subroutine bounds_and_sections()
    integer, allocatable, target :: a(:, :), cube(:, :, :), never(:), empty(:)
    integer, pointer :: p(:, :)
    integer :: seen(5)
    allocate(a(3:6, 5), cube(2, 3, 4), empty(0), source=0)
    !$omp target enter data map(to: a)
    call add_bounds(a)
    call add_bounds(a(:, 2:3))
    p(0:, 7:) => a
    !$omp target map(present, alloc: p) map(from: seen)
    seen = [lbound(p, 2), p(0, 8), merge(1, 0, allocated(never)), size(empty), &
      merge(1, 0, associated(p, a) .and. .not. associated(p, a(::2, :)))]
    !$omp end target
    if (any(seen /= [7, 26, 0, 0, 1]) .or. any(a /= 0)) error stop 'bounds'
    !$omp target update from(a(:, 3))
    if (any(a(:, 3) /= 26) .or. any(a(:, 2) /= 0)) error stop 'update of a section'
    !$omp target exit data map(from: a)
    if (any(a(3, :) /= [19, 26, 26, 19, 19])) error stop 'assumed shape'
    if (omp_target_is_present(c_loc(a), omp_get_default_device()) /= 0) error stop 'still present'

    !$omp target map(cube(:, :, 2:3))
    cube(:, :, 2:3) = 1
    !$omp end target
    if (sum(cube) /= 12 .or. any(cube(:, :, 2:3) /= 1)) error stop 'section'
  end subroutine

  ! These descriptors are on the device themselves.
  subroutine held_descriptors()
    type(field) :: f
    integer :: found
    allocate(table(4:6), source=[1, 2, 3])
    allocate(f%values(5), source=1.0)
    !$omp target enter data map(to: table)
    !$omp target map(from: found) map(f, f%values)
    found = looked_up(5)
    f%values(2) = size(f%values)
    !$omp end target
    !$omp target exit data map(delete: table)
    if (found /= 6) error stop 'declare target'
    if (sum(f%values) /= 9) error stop 'component'
  end subroutine

  subroutine add_on_device(x, n)
    integer :: n, x(n)
    !$omp target has_device_addr(x)
    x = x + 1
    !$omp end target
  end subroutine

  subroutine add_through_assumed_shape(x)
    integer, contiguous :: x(:)
    !$omp target data use_device_addr(x)
    call add_on_device(x, size(x))
    !$omp end target data
  end subroutine

  subroutine add_later(x)
    integer :: x(:)
    !$omp target nowait depend(inout: order)
    x = x + size(x)
    !$omp end target
  end subroutine

  ! The second call reuses the stack on which the first had its descriptor.
  subroutine deferred_kernels()
    integer :: a(3), b(5)
    integer(omp_event_handle_kind) :: event
    a = 0
    b = 0
    !$omp task detach(event) depend(out: order)
    !$omp end task
    call add_later(a)
    call add_later(b)
    call omp_fulfill_event(event)
    !$omp taskwait
    if (any(a /= 3) .or. any(b /= 5)) error stop 'nowait'
  end subroutine

  ! As for MPI or a GPU library: host code reads the bounds and passes the device address on.
  subroutine device_addresses()
    integer, allocatable, save :: a(:)
    allocate(a(8), source=0)
    !$omp target data map(a) use_device_addr(a)
    call add_on_device(a, size(a))
    !$omp end target data
    !$omp target data map(a)
    call add_through_assumed_shape(a)
    !$omp target data use_device_addr(a)
    call add_on_device(a, size(a))
    !$omp end target data
    !$omp target nowait
    a = a + 1
    !$omp end target
    !$omp taskwait
    if (any(a /= 1)) error stop 'use_device_addr gave a host address'
    !$omp end target data
    if (any(a /= 4)) error stop 'use_device_addr'
  end subroutine

  subroutine assignments(v, w, from, to)
    integer :: v(:), w(:), status(2), i
    type(particle) :: from(:), to(:)
    character(12) :: text
    real(8) :: length
    v = 0
    w = [(i, i = 1, 6)]
    from = [(particle(i, 2 * i), i = 1, 3)]
    text = 'ab'
    !$omp target map(text, length)
    v = w
    v = v(6:1:-1)
    call double_all(v(1:6:2), 3)
    to = from
    text = trim(text) // 'c'
    length = norm2(real(w(3:4), 8))
    block
      integer, allocatable :: local(:)
      allocate(local(2), stat=status(1))
      allocate(local(2), stat=status(2))
      local = w
      w = cshift(local, 1) + sum(local)
    end block
    !$omp end target
    if (any(v /= [12, 5, 8, 3, 4, 1])) error stop 'assignment'
    if (any(w /= [23, 24, 25, 26, 27, 22])) error stop 'reallocation'
    if (status(1) /= 0 .or. status(2) == 0) error stop 'stat'
    if (any(to%position(3) /= [2, 4, 6]) .or. text /= 'abc' .or. length /= 5) error stop 'others'
  end subroutine

  subroutine run_case(word)
    character(*) :: word
    integer, allocatable, save :: density(:)
    integer :: implied(4), scratch(4), i
    type(field) :: first, second
    allocate(density(100), source=0)
    if (word == 'absent') then
      !$omp target update from(present: density(2:5))
    else if (word == 'deep') then
      !$omp target
      first = second
      !$omp end target
    else
      !$omp target data map(density)
      !$omp target
      density(1) = 1
      !$omp end target
      !$omp end target data
      !$omp target teams distribute parallel do private(scratch)
      do i = 1, 4
        scratch = i
        implied(i) = scratch(i)
      end do
    end if
  end subroutine
end module

program main
  use arrays
  integer :: v(6), w(6)
  type(particle) :: from(3), to(3)
  character(8) :: word
  call get_command_argument(1, word)
  if (word /= '') then
    call run_case(word)
  else
    call bounds_and_sections()
    call held_descriptors()
    call device_addresses()
    call deferred_kernels()
    call assignments(v, w, from, to)
  end if
end program
