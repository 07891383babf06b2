# How other projects find Tomte, and the packages that `cpack` makes.

include(CMakePackageConfigHelpers)
set(package_files ${CMAKE_CURRENT_LIST_DIR}/package)

# For a project that has this one as a subdirectory, as with FetchContent.
include(${package_files}/TomteInterface.cmake)
tomte_define_targets(${TOMTE_BUILD_LIB_DIR} omp GLOBAL)
foreach(module omp_lib_gfortran omp_lib_flang)
  if(TARGET ${module})
    add_dependencies(Tomte::OpenMP ${module})
  endif()
endforeach()
if(TARGET Tomte::Offload)
  add_dependencies(Tomte::Offload omptarget tomte-device)
  foreach(release ${TOMTE_FLANG_RELEASES})
    if(TARGET tomte-fortran-${release})
      add_dependencies(Tomte::Offload tomte-fortran-${release})
    endif()
  endforeach()
endif()

# These files find the rest by relative paths, so an installation can be moved.
set(generated ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(${package_files}/TomteConfig.cmake.in ${generated}/TomteConfig.cmake
  INSTALL_DESTINATION lib/cmake/Tomte PATH_VARS TOMTE_LIB_DIR NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(${generated}/TomteConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
configure_file(${package_files}/tomte.pc.in ${generated}/tomte.pc @ONLY)
install(FILES ${generated}/TomteConfig.cmake ${generated}/TomteConfigVersion.cmake
  ${package_files}/TomteInterface.cmake ${package_files}/UseTomte.cmake
  DESTINATION lib/cmake/Tomte)
install(FILES ${generated}/tomte.pc DESTINATION lib/pkgconfig)
configure_file(${package_files}/modulefile.in ${generated}/modulefile @ONLY)
install(FILES ${generated}/modulefile DESTINATION share/modulefiles/tomte RENAME ${PROJECT_VERSION})
install(FILES LICENSE DESTINATION share/doc/tomte RENAME copyright)
if(TOMTE_BUNDLED_LICENCES)
  install(DIRECTORY ${TOMTE_BUNDLED_LICENCES}/yajl DESTINATION share/doc/tomte/licences)
endif()
install(DIRECTORY docs/ DESTINATION share/doc/tomte)
install(DIRECTORY examples DESTINATION share/doc/tomte PATTERN compile_flags.txt EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_PACKAGE_NAME tomte)
  set(CPACK_PACKAGE_FILE_NAME tomte-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The Tomte project" CACHE STRING "The maintainer of the packages")
  set(CPACK_PACKAGE_DESCRIPTION
    "Runs programs built for LLVM's libomp and libomptarget or GCC's libgomp.
Its libraries are in a folder of their own, and replace none of the system's.")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-tools-22 | clang-tools")
  include(CPack)
endif()
