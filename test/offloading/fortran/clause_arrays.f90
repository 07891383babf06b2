! An array that only a loop's bounds or a clause reads is mapped, since the kernel works those out
! again. One that is only private is not.
! UNSUPPORTED: late-device
! RUN: %compile -g
! RUN: env LIBOMPTARGET_INFO=32 %run 2>&1 | grep -o 'copying [a-z]* to the device' | sort -u | cut -d' ' -f2 | xargs \
! RUN:   | grep -x 'first last threads values'
program clause_arrays
  implicit none
  integer :: first(2), last(2), threads(2), values(100), scratch(4), i, part
  first = [1, 41]
  last = [40, 100]
  threads = [8, 2]
  values = 0
  do part = 1, 2
    !$omp target teams distribute parallel do num_threads(threads(part)) private(scratch)
    do i = first(part), last(part)
      scratch = part
      values(i) = values(i) + scratch(mod(i, 4) + 1)
    end do
  end do
  if (any(values(:40) /= 1) .or. any(values(41:) /= 2)) error stop 'clauses'

  ! In these two, flang hands the original to the loop's body as well as the private copy.
  !$omp target teams distribute parallel do simd private(scratch)
  do i = 1, 100
    scratch = i
    values(i) = scratch(mod(i, 4) + 1)
  end do
  !$omp target teams distribute
  do part = 0, 1
    !$omp parallel do simd private(scratch)
    do i = 50 * part + 1, 50 * part + 50
      scratch = i
      values(i) = values(i) + scratch(mod(i, 4) + 1)
    end do
  end do
  if (any(values /= [(2 * i, i = 1, 100)])) error stop 'private'
end program
