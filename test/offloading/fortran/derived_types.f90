! A kernel can allocate a plain derived type. One with default values ends the program, since the
! device's library would leave those unset.
! UNSUPPORTED: amdgcn, late-device
! RUN: %compile
! RUN: %run
! RUN: not %run defaults 2>&1 | grep 'cannot ALLOCATE a type with default initialization'
program main
  type plain
    integer :: x, y
  end type
  type with_default
    integer :: x = 5
  end type
  integer :: seen
  logical :: uses_defaults
  uses_defaults = command_argument_count() > 0
  !$omp target map(from: seen)
  block
    type(plain), allocatable :: first(:)
    type(with_default), allocatable :: second(:)
    allocate(first(3))
    first(2)%y = 5
    seen = first(2)%y
    if (uses_defaults) then
      allocate(second(3))
      seen = second(2)%x
    end if
  end block
  !$omp end target
  if (seen /= 5) error stop 'wrong value'
end program
