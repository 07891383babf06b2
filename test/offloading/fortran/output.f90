! A kernel prints the same text as the host, and STOP ends the program as it does there.
! UNSUPPORTED: late-device
! RUN: %compile
! RUN: %run host >%t.host && %run device >%t.device && diff %t.host %t.device
! RUN: FileCheck %s <%t.device
! CHECK: hi 3 4 1. 2.5 (1.,2.) T ab 1 c
! RUN: %run threads | sort -u | grep -c '^ iteration [0-9]* of 500$' | grep -x 500
! RUN: %run stop 2>&1 | tr '\n' / | grep -x ' before/'
! RUN: (%run code 2>&1 || echo status $?) | FileCheck %s --check-prefix=CODE
! CODE-DAG: before
! CODE-DAG: Fortran STOP: code 3
! CODE: status 3
! RUN: (%run error 2>&1 || echo status $?) | FileCheck %s --check-prefix=ERROR
! ERROR: Fortran ERROR STOP: negative density
! ERROR: status 1
! RUN: not %run format 2>&1 | grep 'an edit descriptor that Tomte lacks'
! RUN: not %run unit 2>&1 | grep 'can write only to standard output'
module output
  implicit none
contains
  subroutine print_all(d, f)
    real(8) :: d(:), infinity
    real :: f(:)
    integer :: i
    !$omp declare target
    infinity = d(1) / (d(1) - 1)
    print *, 'hi', 3, 4_8, 1d0, 2.5, (1.0, 2.0), .true., 'a', 'b', 1, 'c'
    print *, d
    print *, f(size(f):1:-1)
    print *, (i * 1000, i = -3, 30), -huge(1_8), 5_1, [1_2, -2_2], [.true., .false.]
    print *
    print *, repeat('x', 200), 1, [(1d0, -2.5d20)]
    print *, infinity, -infinity, infinity - infinity
    print '(i5, f8.3, e12.4, es12.4e3, d12.4, 2g12.4, l3, a6, a2)', 3, (3.14159, i = 1, 5), 1e10, &
      .true., 'abc', 'abc'
    print '(*(g0, :, ", "))', -3, 1.5, 1e-3, 1d20, 'text', .false.
    print '(i0, 1x, f0.3, i3.2, i2, f4.2, f3.2, f3.1, f5.0, f8.2)', -3, .5, 5, 500, .5, .5, 100., &
      2.5, -0.001
    print '(a, 2(i3, "x"), /, 3f5.1)', 'q', 1, 2, .25, .35, 9.96, 4, 5
    print '(1P, 2E12.4, F8.2, 0P, E10.2, ES10.2, G10.3)', 3.14159, 0., 1.5, 1d120, 0., 0.
    print '(t5, a, tr2, "it""s", 2x)', 'a'
    print '(z8, 1x, b8.8, o4, sp, i4, f6.1)', -255, 5, 8, 1, 1.
    print '(es25.16e3, f30.15, g14.5)', (d(i), d(i), d(i), i = 1, size(d))
    write(*, '(a)', advance='no') 'one '
    write(6, '(2f5.1)') (1.0, 2.0)
  end subroutine
end module

program main
  use output
  implicit none
  real(8) :: d(14) = [1d0, 0.1d0, 123456.789d0, 1d-2, 1d14, 1d15, 1.5d100, -0d0, 1d0 / 3, &
    tiny(1d0), huge(1d0), 2d0**(-44), 0.99999999d0, -5d-7]
  real :: f(8) = [1., 0.1, 1e6, 123456., 1234567., 0.05, 1e38, 2. / 3]
  character(8) :: word
  integer :: i, choice

  call get_command_argument(1, word)
  choice = findloc([character(8) :: 'stop', 'code', 'error', 'format', 'unit'], word, 1)
  if (word == 'host' .or. word == 'device') then
    !$omp target if(word == 'device')
    call print_all(d, f)
    !$omp end target
  else if (word == 'threads') then
    !$omp target teams distribute parallel do
    do i = 1, 500
      print *, 'iteration', i, 'of', 500
    end do
  else
    print *, 'before'
    !$omp target
    if (choice == 1) stop
    if (choice == 2) stop 3
    if (choice == 3) error stop 'negative density'
    if (choice == 4) print '(en12.3)', 1.0
    write(10, *) 1
    !$omp end target
    print *, 'after'
  end if
end program
