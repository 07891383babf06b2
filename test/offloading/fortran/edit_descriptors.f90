! Corners of formatted output, in which a kernel writes what flang's library does on the host.
! UNSUPPORTED: amdgcn, late-device
! RUN: %compile
! RUN: env -u OMP_TARGET_OFFLOAD %run >%t.host && %run device >%t.device && diff %t.host %t.device
program main
  !$omp target if(command_argument_count() > 0)
  print '(1p, 2g12.4, -1p, g12.4)', 123456.789d0, 99999.6d0, 123456.789d0
  print '(2es0.3, e0.3, 2g0.3)', 1.5d0, 1d100, 1d-5, 1d-5, 1d100
  print '(i0.0, "|", sp, i3.0, "|", i3.0)', 0, 0, 7
  print *, 0.094d0, 0.095d0, 0.095, 0.096d0, 0.0999d0, 9.4999e5, 9.5e5, 9.6d14, (0.096d0, 9.4d14)
  print '(*(g0, 1x))', 0.096d0, 9.6e5, 9.6d14
  do i = 30, 38
    print *, (1, j = 1, i), (1.25d0, -2.5d0), 1
  end do
  !$omp end target
end program
