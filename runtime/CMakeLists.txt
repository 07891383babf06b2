file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.S)
tomte_add_library(omp ${sources})
set_target_properties(omp PROPERTIES SOVERSION 5 INSTALL_RPATH "") # it needs only libc
target_include_directories(omp PRIVATE src include PUBLIC link)
# The library binds to itself, so its exported functions may be inlined into one another.
target_compile_options(omp PRIVATE $<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
# For SELDOM_USED.
target_link_options(omp PRIVATE LINKER:--sort-section=name)
include(exports/exports.cmake)
tomte_export_names(omp)
tomte_add_aliases(libomp.so.5 libiomp5.so)
include(exports/libgomp.cmake)

file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*.h)
foreach(header ${headers})
  configure_file(include/${header} ${TOMTE_BUILD_INCLUDE_DIR}/${header} COPYONLY)
  install(FILES include/${header} DESTINATION ${TOMTE_INCLUDE_DIR})
endforeach()

add_subdirectory(fortran)
