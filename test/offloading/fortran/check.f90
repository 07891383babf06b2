! `tomte check` finds a kernel's access beyond a mapped section, and names the array and the lines.
! REQUIRES: host-device
! NO-VALGRIND: the fault is on purpose
! RUN: %compile -g
! RUN: not %build/bin/tomte check %t 2>&1 | FileCheck %s
program overrun
  real(8), allocatable :: density(:)
  integer :: i
  allocate(density(4096), source=1d0)
  !$omp target teams distribute parallel do map(density(1:512))
  do i = 1, 600
    ! CHECK: tomte: check: error: {{.*}}`density(1:512)`
    ! CHECK: the access is at {{.*}}check.f90:[[@LINE+1]]
    density(i) = 2 * density(i)
  end do
end program
