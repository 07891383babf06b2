! Old programs call the routines with no interface, and so reach the names with an underscore.
! RUN: %compile
! RUN: %run
      program no_interfaces
      integer omp_get_max_threads, kmp_get_blocktime
      call omp_set_num_threads(5)
      call kmp_set_blocktime(3)
      if (omp_get_max_threads() /= 5) error stop 1
      if (kmp_get_blocktime() /= 3) error stop 2
      end
