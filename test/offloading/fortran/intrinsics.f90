! Mathematical intrinsics and powers give in a kernel what they give on the host.
! UNSUPPORTED: late-device
! RUN: %compile -cpp
! RUN: %run
module intrinsics
  implicit none
  integer, parameter :: reals = 48, complexes = 21

contains

#define OF_REAL [exp(x), log(y), log10(y), sin(x), cos(x), tan(x), asin(u), acos(u), atan(x), \
  atan2(x, y), sinh(x), cosh(x), tanh(x), asinh(x), acosh(1 + y), atanh(u), erf(x), erfc(x), \
  erfc_scaled(y), gamma(y), log_gamma(y), hypot(x, y), sqrt(y), y**x, x**k, x**3, y**2.0, 2**x, \
  mod(x, y / 7), modulo(x, y / 7), bessel_j0(x), bessel_j1(x), bessel_jn(k + 9, x), bessel_y0(y), \
  bessel_y1(y), bessel_yn(3, y), anint(x), aint(x), fraction(x), scale(x, k), set_exponent(x, k), \
  spacing(x) / epsilon(x), rrspacing(x), nearest(x, y) - x, sind(x), 0 * x + nint(x), \
  0 * x + exponent(x), 0 * x + floor(x) + ceiling(x)]
#define OF_COMPLEX [exp(z), log(z), sqrt(z), sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z), \
  asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z), 0 * z + abs(z), z**w, z**k, \
  z**int(k, 8), z / w, z**w%re]

  ! flang alone stops at a complex result in code for NVIDIA.
  complex(8) function turned(z)
    complex(8), value :: z
    !$omp declare target
    turned = z * (0.6d0, 0.8d0)
  end function

  subroutine in_double(x, y, k, real_results, complex_results)
    real(8) :: x, y, u, real_results(reals)
    complex(8) :: z, w, complex_results(complexes)
    integer :: k
    !$omp declare target
    u = x / 32
    z = cmplx(x, y * (k + 0.5), 8) / 4
    w = turned(z) / 8
    real_results = OF_REAL
    complex_results = OF_COMPLEX
  end subroutine

  subroutine in_single(x, y, k, real_results, complex_results)
    real :: x, y, u, real_results(reals)
    complex :: z, w, complex_results(complexes)
    integer :: k
    !$omp declare target
    u = x / 32
    z = cmplx(x, y * (k + 0.5)) / 4
    w = conjg(z) / 8
    real_results = OF_REAL
    complex_results = OF_COMPLEX
  end subroutine

  subroutine compare(got, expected, tolerance)
    complex(8), intent(in) :: got(:), expected(:)
    real(8), intent(in) :: tolerance
    integer :: i
    do i = 1, size(got)
      if (abs(got(i) - expected(i)) <= tolerance * abs(expected(i))) cycle
      print *, 'result', i, 'of', size(got), 'is', got(i), 'and not', expected(i)
      error stop
    end do
  end subroutine
end module

program main
  use intrinsics
  implicit none
  integer, parameter :: cases = 8
  real(8) :: x(cases) = [0.3d0, -0.7d0, 1.9d0, -4.4d0, 12.5d0, -20.1d0, 1d-3, 3.9d0]
  real(8) :: y(cases) = [0.25d0, 1.75d0, 3.1d0, 0.01d0, 7.5d0, 27d0, 1d-4, 0.6d0]
  integer :: k(cases) = [-3, 2, 0, -1, 5, 1, -2, 1], i
  real(8) :: r8(reals, 0:cases)
  real :: r4(reals, 0:cases)
  complex(8) :: c8(complexes, 0:cases)
  complex :: c4(complexes, 0:cases)

  !$omp target teams distribute parallel do
  do i = 1, cases
    call in_double(x(i), y(i), k(i), r8(:, i), c8(:, i))
    call in_single(real(x(i)), real(y(i)), k(i), r4(:, i), c4(:, i))
  end do
  do i = 1, cases
    call in_double(x(i), y(i), k(i), r8(:, 0), c8(:, 0))
    call in_single(real(x(i)), real(y(i)), k(i), r4(:, 0), c4(:, 0))
    call compare(cmplx(r8(:, i), kind=8), cmplx(r8(:, 0), kind=8), 1d-11)
    call compare(cmplx(r4(:, i), kind=8), cmplx(r4(:, 0), kind=8), 1d-4)
    call compare(c8(:, i), c8(:, 0), 1d-13)
    call compare(cmplx(c4(:, i), kind=8), cmplx(c4(:, 0), kind=8), 1d-5)
  end do
end program
