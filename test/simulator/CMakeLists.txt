# Links each file in programs/ with the simulator and with libomp's own sources. Clang compiles those
# whatever the project's compiler is, since gcc cannot emulate thread-local storage on x86-64.

find_program(TOMTE_SIMULATOR_CLANG clang-22)
find_program(TOMTE_SIMULATOR_LINKER ld.lld-22)
if(NOT TOMTE_SIMULATOR_CLANG OR NOT TOMTE_SIMULATOR_LINKER OR NOT TOMTE_LIBDW OR NOT TOMTE_LIBDW_INCLUDE_DIR
   OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  message(STATUS "Simulator: left out, since it needs x86-64, clang-22, lld-22 and libdw")
  return()
endif()

# Its stand-ins for libc are hidden, so they serve only the executable and not libc or libdw.
# Without debug information its own frames stay out of the reports.
file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.c)
add_library(simulator OBJECT ${engine_sources})
tomte_configure_target(simulator)
target_compile_options(simulator PRIVATE -O2 -g0 -fno-builtin-malloc -fno-omit-frame-pointer -fno-pie)
target_include_directories(simulator SYSTEM PRIVATE ${TOMTE_LIBDW_INCLUDE_DIR})

set(instrumented
  -O1 -g -fno-pie -fno-omit-frame-pointer -fno-optimize-sibling-calls -femulated-tls -fsanitize=thread
  -fno-sanitize-thread-func-entry-exit -mllvm -enable-tail-merge=false
  -I${CMAKE_CURRENT_SOURCE_DIR}/include -include ${CMAKE_CURRENT_SOURCE_DIR}/include/instructions.h)

# Sets `result` to an object in `folder` for each source. The other arguments are flags.
function(tomte_compile_simulated result folder sources)
  foreach(source ${sources})
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
    string(REPLACE / - name ${name})
    set(object ${folder}/objects/${name}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${TOMTE_SIMULATOR_CLANG} ${instrumented} ${ARGN} -MD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source} DEPFILE ${object}.d COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  set(${result} ${objects} PARENT_SCOPE)
endfunction()

get_target_property(runtime_sources omp SOURCES)
list(FILTER runtime_sources INCLUDE REGEX [[\.[cS]$]])
get_target_property(runtime_includes omp INCLUDE_DIRECTORIES)
get_target_property(runtime_definitions omp COMPILE_DEFINITIONS)
list(TRANSFORM runtime_includes PREPEND -I)
list(TRANSFORM runtime_definitions PREPEND -D)
file(GLOB program_sources CONFIGURE_DEPENDS programs/*.c)

# The target simulated-VARIANT makes the programs in a folder VARIANT. The other arguments are flags.
function(tomte_add_simulated variant)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${variant})
  tomte_compile_simulated(runtime ${folder} "${runtime_sources}"
    -std=gnu11 -w ${runtime_includes} ${runtime_definitions} ${ARGN})
  foreach(source ${program_sources})
    cmake_path(GET source STEM name)
    tomte_compile_simulated(object ${folder} ${source} -fopenmp -Wall $<$<BOOL:${TOMTE_WERROR}>:-Werror>
      -DSIMULATED -D_GNU_SOURCE= -I${PROJECT_SOURCE_DIR}/test/support -I${PROJECT_SOURCE_DIR}/runtime/include)
    add_custom_command(OUTPUT ${folder}/${name}
      COMMAND ${TOMTE_SIMULATOR_CLANG} --ld-path=${TOMTE_SIMULATOR_LINKER} -no-pie -Wl,--wrap=__libc_start_main ${object} ${runtime}
        $<TARGET_OBJECTS:simulator> ${TOMTE_LIBDW} -lm -o ${folder}/${name}
      DEPENDS ${object} ${runtime} simulator $<TARGET_OBJECTS:simulator>
      COMMENT "Linking simulated ${variant}/${name}" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND programs ${folder}/${name})
  endforeach()
  add_custom_target(simulated-${variant} DEPENDS ${programs})
endfunction()

# Assertions read memory, which would distort the times.
tomte_add_simulated(timed -DNDEBUG)
tomte_add_simulated(checked)
set_target_properties(simulated-checked PROPERTIES EXCLUDE_FROM_ALL FALSE)
