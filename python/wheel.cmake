# The component `wheel` makes the package's folder an installation of Tomte that runs programs. The
# parts for building them are left out.

set(package tomte_openmp)
set(lib ${package}/${TOMTE_LIB_DIR})
set(only_in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
set(libraries omp omptarget tomte-bypass tomte_openmp)
set(tools tomte-check tomte-dump tomte-record)
add_custom_target(wheel)
add_dependencies(wheel tomte ${libraries} ${tools})
install(TARGETS tomte RUNTIME DESTINATION ${package}/bin ${only_in_wheel})
install(TARGETS ${libraries} LIBRARY DESTINATION ${lib} ${only_in_wheel} NAMELINK_SKIP)
install(TARGETS ${tools} LIBRARY DESTINATION ${lib}/tools ${only_in_wheel})
install(FILES ${TOMTE_BUILD_LIB_DIR}/tomte-gdb.py DESTINATION ${lib} ${only_in_wheel})
if(TOMTE_BUNDLED_LICENCES)
  install(DIRECTORY ${TOMTE_BUNDLED_LICENCES} DESTINATION ${package} ${only_in_wheel})
endif()

# A wheel cannot hold links, and a copy would be loaded a second time. So each further name is a
# library without code, which has the version nodes of the real one and loads it.
function(tomte_add_forwarders target file version_script)
  get_property(names GLOBAL PROPERTY TOMTE_ALIASES_OF_${file})
  foreach(name ${names})
    add_library(forward-${name} SHARED ${PROJECT_BINARY_DIR}/runtime/no_code.c)
    set_target_properties(forward-${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${name}
      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
    target_link_options(forward-${name} PRIVATE
      -nostdlib LINKER:--no-as-needed LINKER:--version-script=${version_script})
    target_link_libraries(forward-${name} PRIVATE ${target})
    add_dependencies(wheel forward-${name})
    install(TARGETS forward-${name} LIBRARY DESTINATION ${lib} ${only_in_wheel})
  endforeach()
endfunction()

set(libomp_nodes ${CMAKE_CURRENT_BINARY_DIR}/libomp.map)
file(READ ${PROJECT_BINARY_DIR}/runtime/libgomp.map libgomp_nodes)
file(CONFIGURE OUTPUT ${libomp_nodes} CONTENT "VERSION { };\n@libgomp_nodes@" @ONLY)
tomte_add_forwarders(omp libomp.so.5 ${libomp_nodes})
tomte_add_forwarders(omp libtomte-gomp.so ${PROJECT_BINARY_DIR}/runtime/libgomp.map)
tomte_add_forwarders(omptarget libomptarget.so ${PROJECT_SOURCE_DIR}/offload/exports.map)
