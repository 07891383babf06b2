program team
  use omp_lib
  ! gfortran's own module lacks this routine.
  use omp_lib, only: kmp_get_blocktime
  implicit none
  integer :: members = 0
  !$omp parallel num_threads(3) reduction(+:members)
  members = members + 1
  !$omp end parallel
  if (members /= 3 .or. kmp_get_blocktime() < 0) error stop
end program
