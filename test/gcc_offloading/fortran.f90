! Fortran's arrays reach the device with their descriptors.
! RUN: %compile
! RUN: %run
module cases
  use omp_lib
  use iso_c_binding
  implicit none
  type :: field
    integer :: count
    integer, pointer :: values(:)
  end type
contains
  subroutine check(condition, number)
    logical, intent(in) :: condition
    integer, intent(in) :: number
    if (.not. condition) error stop number
  end subroutine

  subroutine dummies_of_every_kind(shaped, explicit, allocated_array, scalar, absent)
    integer :: shaped(:, :), explicit(4)
    integer, allocatable :: allocated_array(:)
    integer, pointer :: scalar
    integer, optional :: absent(:)
    logical :: is_host, was_given
    !$omp target map(from: is_host, was_given)
    shaped(2, 2) = explicit(4) + allocated_array(-1) + scalar + lbound(allocated_array, 1)
    scalar = 9
    is_host = omp_get_device_num() /= 0
    was_given = present(absent)
    !$omp end target
    call check(shaped(2, 2) == 110 .and. scalar == 9 .and. .not. (is_host .or. was_given), 1)
  end subroutine

  subroutine descriptors_follow_the_host()
    integer, allocatable :: array(:)
    integer, target :: cells(10)
    integer, pointer :: view(:)
    integer :: seen, i
    cells = [(i, i = 1, 10)]
    view => cells(1:5)
    !$omp target data map(to: cells) map(tofrom: array, view)
    allocate(array(3:4), source=7)
    view(0:) => cells(6:8)
    !$omp target map(from: seen) map(tofrom: array, view)
    seen = 1000 * size(view) + 100 * view(0) + 10 * ubound(array, 1) + array(3)
    !$omp end target
    call check(seen == 3647, 2)
    nullify(view)
    !$omp target map(from: seen) map(tofrom: view)
    seen = merge(1, 0, associated(view))
    !$omp end target
    call check(seen == 0, 3)
    !$omp end target data
    call check(all(array == 7), 4)
  end subroutine

  subroutine components_are_attached()
    type(field) :: it
    allocate(it%values(5), source=2)
    it%count = 5
    !$omp target enter data map(to: it, it%values)
    !$omp target
    it%values(it%count) = size(it%values)
    !$omp end target
    call check(it%values(5) == 2, 5)
    !$omp target exit data map(from: it%values, it)
    call check(it%values(5) == 5, 6)
    call check(omp_target_is_present(c_loc(it%values), omp_get_default_device()) == 0, 7)
    deallocate(it%values)
  end subroutine

  subroutine device_address_comes_back(array)
    integer, target :: array(:)
    type(c_ptr) :: host
    host = c_loc(array)
    !$omp target data map(tofrom: array) use_device_addr(array)
    call check(.not. c_associated(host, c_loc(array)), 8)
    !$omp end target data
  end subroutine

  ! The address and the strides of the array are temporaries of this call.
  subroutine defer_scaling(array, gate, factor)
    integer :: array(:, :), gate
    integer, value :: factor
    !$omp target nowait depend(inout: gate)
    array(2, 2) = factor * array(2, 2)
    !$omp end target
  end subroutine

  subroutine deferred_regions_outlive_their_caller()
    integer :: first(2, 2), second(3, 3), gate
    !$omp parallel num_threads(2)
    !$omp single
    !$omp task depend(out: gate)
    call sleep_briefly()
    first = 1
    second = 1
    !$omp end task
    call defer_scaling(first, gate, 2)
    call defer_scaling(second, gate, 3)
    call defer_scaling(first, gate, 5)
    !$omp end single
    !$omp end parallel
    call check(first(2, 2) == 10 .and. second(2, 2) == 3, 9)
  end subroutine

  subroutine sleep_briefly()
    interface
      subroutine usleep(microseconds) bind(c)
        import :: c_int
        integer(c_int), value :: microseconds
      end subroutine
    end interface
    call usleep(20000)
  end subroutine
end module

program main
  use cases
  implicit none
  integer :: shaped(3, 3) = 0, explicit(4) = 1
  integer, allocatable :: array(:)
  integer, pointer :: scalar
  allocate(array(-1:1), source=10)
  allocate(scalar, source=100)
  call dummies_of_every_kind(shaped, explicit, array, scalar)
  call descriptors_follow_the_host()
  call components_are_attached()
  call device_address_comes_back(array)
  call deferred_regions_outlive_their_caller()
  deallocate(array, scalar)
end program
