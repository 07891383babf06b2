! A kernel keeps a sum in a register where Fortran says that its arrays are separate, and reads
! memory again where they may be the same. Each routine adds all of one array to the last element
! of another. The PTX has one store in the first case, and several from unrolling in the second.
! UNSUPPORTED: late-device
! RUN: %compile -w -fopenmp-version=52 %if nvptx %{ -Xoffload-linker --save-temps %}
! RUN: %if nvptx %{ awk '/\.entry/ { gsub(/.*sumsP|_l[0-9]*\(/, ""); name = $0 } /^\$L__unaligned:/ { name = "" } /st\.global\.[bf]64/ { print name }' *.s \
! RUN:   | uniq -u | sort | xargs | grep -x 'allocatables assumed_shape device_addresses in_device_region' %}
! RUN: %run
module sums
  implicit none
  integer, parameter :: n = 7
  real(8), allocatable :: first(:), second(:)
  real(8) :: on_device(n) = 1
  !$omp declare target(on_device)
contains
  subroutine assumed_shape(a, b, count)
    real(8) :: a(:), b(:)
    integer :: count, i, k
    !$omp target teams distribute parallel do
    do i = n, n
      do k = 1, count
        b(i) = b(i) + a(k) * on_device(k)
      end do
    end do
  end subroutine

  subroutine allocatables(count)
    integer :: count, i, k
    !$omp target teams distribute parallel do
    do i = n, n
      do k = 1, count
        second(i) = second(i) + first(k)
      end do
    end do
  end subroutine

  subroutine in_device_region(a, b, count)
    integer :: count, i, k
    real(8) :: a(count), b(count)
    !$omp target data use_device_addr(a, b)
    !$omp target teams distribute parallel do
    do i = n, n
      do k = 1, count
        b(i) = b(i) + a(k)
      end do
    end do
    !$omp end target data
  end subroutine

  subroutine device_addresses(a, b, unit, count)
    integer :: count, i, k
    real(8) :: a(count), b(count)
    real(8), pointer :: unit(:)
    !$omp target data use_device_addr(a, b)
    !$omp target teams distribute parallel do has_device_addr(a, b)
    do i = size(unit), n
      do k = 1, count
        b(i) = b(i) + a(k)
      end do
    end do
    !$omp end target data
  end subroutine

  subroutine targets(a, b, count)
    real(8), target :: a(:), b(:)
    integer :: count, k
    !$omp target
    do k = 1, count
      b(n) = b(n) + a(k)
    end do
    !$omp end target
  end subroutine

  ! Among the kinds of variable that flang leaves out of a kernel's parameters, or puts last.
  subroutine pointers(a, b, x, y, count)
    real(8), pointer :: a(:), b(:)
    real(8) :: x(n), y(n)
    integer :: count, k
    !$omp target data map(to: x, y)
    !$omp target data use_device_addr(x, y)
    !$omp target has_device_addr(x, y) map(on_device, a, b)
    do k = 1, count
      b(n) = b(n) + a(k) * x(k) * y(k) * on_device(k)
    end do
    !$omp end target
    !$omp end target data
    !$omp end target data
  end subroutine

  ! The associate name hides a variable that is separate.
  subroutine associated_names(a, b, count)
    real(8) :: a(:), b(:)
    integer :: count, k
    associate (b => a)
      !$omp target
      do k = 1, count
        b(n) = b(n) + a(k)
      end do
      !$omp end target
    end associate
  end subroutine

  subroutine equivalences(result, count)
    real(8) :: result(n), a(n), b(n)
    integer :: count, k
    equivalence (a, b)
    a = result
    !$omp target
    do k = 1, count
      b(n) = b(n) + a(k)
    end do
    !$omp end target
    result = a
  end subroutine

  subroutine expect(values, last, what)
    real(8) :: values(n)
    integer :: last
    character(*) :: what
    if (values(n) /= last) error stop what
    values = 1
  end subroutine
end module

program main
  use sums
  real(8), target :: same(n) = 1
  real(8), pointer :: one(:), other(:)
  allocate(first(n), second(n), source=1d0)
  one => same
  other => same
  call assumed_shape(first, second, n)
  call expect(second, n + 1, 'assumed shape')
  call allocatables(n)
  call expect(second, n + 1, 'allocatables')
  !$omp target data map(first, second)
  call in_device_region(first, second, n)
  call device_addresses(first, second, one, n)
  !$omp end target data
  call expect(second, 2 * n + 1, 'device addresses')
  call targets(same, same, n)
  call expect(same, 2 * n, 'targets')
  call pointers(one, other, first, second, n)
  call expect(same, 2 * n, 'pointers')
  call associated_names(same, first, n)
  call expect(same, 2 * n, 'associate')
  call equivalences(same, n)
  call expect(same, 2 * n, 'equivalence')
end program
