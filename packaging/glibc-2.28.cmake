# A toolchain file that builds with the system's gcc for glibc 2.28, as in RHEL 8 and manylinux_2_28.
# TOMTE_PORTABLE names a conda environment with that sysroot, elfutils and YAJL, which
# packaging/make installs.

set(environment $ENV{TOMTE_PORTABLE})
set(sysroot ${environment}/${CMAKE_HOST_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot)

set(CMAKE_C_COMPILER gcc)
set(CMAKE_C_FLAGS_INIT "--sysroot=${sysroot} -Werror=implicit-function-declaration")
# These come before gcc's own folders, through which it would find the system's glibc.
set(flags "-B${sysroot}/usr/lib64 -L${sysroot}/usr/lib64 -L${sysroot}/lib64")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${flags}")
set(CMAKE_EXE_LINKER_FLAGS_INIT "${flags} -Wl,-rpath-link,${environment}/lib")
# With -z defs, a function of a newer glibc fails the link, and not the user's program.
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${flags} -Wl,-z,defs")

set(TOMTE_LIBDW_INCLUDE_DIR ${environment}/include CACHE PATH "")
set(TOMTE_LIBDW ${environment}/lib/libdw.so CACHE FILEPATH "")
# Statically, since few clusters have it.
set(TOMTE_YAJL_INCLUDE_DIR ${environment}/include CACHE PATH "")
set(TOMTE_YAJL ${environment}/lib/libyajl_s.a CACHE FILEPATH "")
set(TOMTE_BUNDLED_LICENCES ${environment}/licences CACHE PATH "Of the libraries that packages hold")
