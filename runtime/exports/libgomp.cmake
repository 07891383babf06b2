# The files that stand in for GCC's libgomp.
#
# They cannot be links to libomp.so.5. MKL chooses its threading layer by calling dlopen with
# RTLD_NOLOAD on libgomp.so and libgomp.so.1, and the loader knows a loaded file by its inode. MKL
# would find libgomp in every process that has Tomte, and compute with other code.

set(no_code ${CMAKE_CURRENT_BINARY_DIR}/no_code.c)
file(CONFIGURE OUTPUT ${no_code} CONTENT "")

# libgomp.so.1 has no code and no symbols: it defines the version nodes that gcc's programs ask of
# it, and loads libomp, where the loader then finds their names. The file has another name, or
# whoever reads the process's maps, as threadpoolctl does, would see a second runtime.
add_library(gomp SHARED ${no_code})
set_target_properties(gomp PROPERTIES
  OUTPUT_NAME tomte-gomp
  NO_SONAME ON
  LIBRARY_OUTPUT_DIRECTORY ${TOMTE_BUILD_LIB_DIR}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH $ORIGIN
  LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/libgomp.map)
target_link_options(gomp PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/libgomp.map
  LINKER:-soname,libgomp.so.1,--no-as-needed
  # Each segment and each start-up file would add to the time that a program takes to start.
  -nostdlib LINKER:-z,noseparate-code,-z,norelro)
install(TARGETS gomp LIBRARY DESTINATION ${TOMTE_LIB_DIR})
add_dependencies(omp gomp)
tomte_add_aliases(libtomte-gomp.so libgomp.so.1)

# It asks for libomp by a name that only Tomte has: LLVM's libomp.so.5 may be loaded already.
add_library(omp-tomte SHARED ${no_code})
target_link_libraries(gomp PRIVATE omp-tomte)
tomte_add_aliases(libomp.so.5 libomp-tomte.so)

# For the -lgomp that `gcc -fopenmp` passes. The linker accepts a script under this name, and the
# loader never looks at it. A libgomp.so in a reused build tree would hide it.
file(REMOVE ${TOMTE_BUILD_LIB_DIR}/libgomp.so)
file(CONFIGURE OUTPUT ${TOMTE_BUILD_LIB_DIR}/libgomp.a CONTENT "INPUT(libomp.so.5)\n")
install(FILES ${TOMTE_BUILD_LIB_DIR}/libgomp.a DESTINATION ${TOMTE_LIB_DIR})
