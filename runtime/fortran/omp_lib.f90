! The OpenMP API for Fortran. The included files are made from declarations.cmake.
module omp_lib_kinds
  implicit none
  include 'constants.inc'
end module omp_lib_kinds

module omp_lib
  use omp_lib_kinds
  implicit none
  include 'interfaces.inc'
end module omp_lib
