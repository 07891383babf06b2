! omp_lib.h works in both source forms.
! RUN: %compile -Werror
! RUN: %run
! RUN: %compile -Werror -ffree-form
! RUN: %run
      program include_file
      implicit none
      include 'omp_lib.h'
      call omp_set_num_threads(2)
      if (omp_get_max_threads() /= 2 .or. omp_in_final()) error stop 1
      if (omp_sched_monotonic >= 0) error stop 2
      if (openmp_version /= 202111) error stop 3
      end
