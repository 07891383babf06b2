file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.S)
tomte_add_library(omp ${sources})
set_target_properties(omp PROPERTIES SOVERSION 5)
target_include_directories(omp PRIVATE src include PUBLIC link)
tomte_add_aliases(libomp.so.5 libiomp5.so libgomp.so libgomp.so.1)

file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*.h)
foreach(header ${headers})
  configure_file(include/${header} ${TOMTE_BUILD_INCLUDE_DIR}/${header} COPYONLY)
  install(FILES include/${header} DESTINATION ${TOMTE_INCLUDE_DIR})
endforeach()

add_subdirectory(fortran)
