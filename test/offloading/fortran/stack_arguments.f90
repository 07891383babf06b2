! The link warns of a region that will have one thread, since a caller in another file leaves the
! arguments on its stack. It is silent about callers that share their variables with the team.
! REQUIRES: nvptx
! RUN: %compile -cpp -c -DSECOND_FILE -o %t.o
! RUN: %compile -cpp %t.o 2>&1 | FileCheck %s --implicit-check-not=tomte:
! CHECK-DAG: tomte: warning: a parallel region in fill will have one thread if it is reached from direct,
! CHECK-DAG: tomte: warning: a parallel region in fill {{.*}} from indirect,
#ifdef SECOND_FILE

subroutine fill(row)
  integer :: row(8), i
  !$omp declare target
  !$omp parallel do
  do i = 1, 8
    row(i) = i
  end do
end subroutine

subroutine fill_alone(row)
  integer :: row(8)
  !$omp declare target
  row = 1
end subroutine

#else

module callers
  interface
    subroutine fill(row)
      integer :: row(8)
      !$omp declare target
    end subroutine
    subroutine fill_alone(row)
      integer :: row(8)
      !$omp declare target
    end subroutine
  end interface
contains
  subroutine pass_on(row)
    integer :: row(8)
    !$omp declare target
    call fill(row)
  end subroutine

  integer function direct()
    integer :: row(8)
    !$omp declare target
    call fill(row)
    call fill(row)
    direct = row(8)
  end function

  integer function indirect()
    integer :: row(8)
    !$omp declare target
    call pass_on(row)
    indirect = row(8)
  end function

  integer function without_region()
    integer :: row(8)
    !$omp declare target
    call fill_alone(row)
    without_region = row(8)
  end function
end module

program main
  use callers
  integer :: total
  !$omp target map(from: total)
  block
    integer :: row(8)
    call pass_on(row)
    total = row(8) + direct() + indirect() + without_region()
  end block
  !$omp end target
  if (total /= 25) error stop
end program

#endif
