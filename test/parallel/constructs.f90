! The constructs as the Fortran compilers lower them.
! RUN: %compile
! RUN: env OMP_NUM_THREADS=1 %run
! RUN: env OMP_NUM_THREADS=2 %run
! RUN: env OMP_NUM_THREADS=64 %run
program constructs
  implicit none
  integer, parameter :: n = 200
  integer :: i, total, next, last, copied, cells(n)
  integer, save :: own
  !$omp threadprivate(own)

  total = 0
  next = 1
  own = 7
  cells = 0
  !$omp parallel copyin(own) private(copied)
  if (own /= 7) error stop 'copyin'
  !$omp do schedule(dynamic, 3) reduction(+ : total) lastprivate(last)
  do i = n, 1, -1
    total = total + i
    last = i
  end do
  !$omp do schedule(guided) ordered
  do i = 1, n
    !$omp ordered
    if (next /= i) error stop 'ordered'
    next = next + 1
    !$omp end ordered
  end do
  !$omp workshare
  cells = cells + 1
  !$omp end workshare
  !$omp sections
  cells(:n / 2) = cells(:n / 2) + 1
  !$omp section
  cells(n / 2 + 1:) = cells(n / 2 + 1:) + 1
  !$omp end sections
  !$omp single
  copied = total
  !$omp end single copyprivate(copied)
  if (copied /= n * (n + 1) / 2) error stop 'copyprivate'
  !$omp do
  do i = 1, n
    !$omp critical (tally)
    next = next - 1
    !$omp end critical (tally)
  end do
  !$omp single
  do i = 1, n
    !$omp task depend(inout : next) firstprivate(i) shared(next, cells)
    if (next /= i) error stop 'depend'
    next = next + 1
    cells(i) = cells(i) + 1
    !$omp end task
  end do
  !$omp end single
  !$omp end parallel
  if (last /= 1 .or. next /= n + 1 .or. any(cells /= 3)) error stop 'results'
end program
