# Gives libomp its exported names and their versions.
#
# Every entry point is defined once, under its plain name, and has libomp's VERSION as its default
# version. A version script can put a name in only one node, and .symver must sit in the file that
# defines the function, so the other names and versions are assignments in a linker script. The
# linker makes those after link-time optimisation, and a call through one costs nothing extra.

# Sets `result` to the words of a file, without its comments.
function(tomte_read_words result file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REGEX REPLACE "#[^\n]*" "" text "${text}")
  string(REGEX MATCHALL "[^ \n]+" words "${text}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()

# Also writes libgomp.map, which has libgomp's nodes alone.
function(tomte_export_names target)
  set(nodes [[
VERSION {
  global: __kmpc_*; GOMP_*; omp_*; ompc_*; ompt_*; ompx_*; kmp_*; kmpc_*; _You_must_link_*;
    __atomic_*; ".gomp_critical_user_.var";
  local: *;
};
TOMTE_1.0 {
  global: gomp_get_*; gomp_target_*_async; tomte_set_error_handler; tomte_last_error;
    tomte_list_settings;
};
TOMTE_PRIVATE { global: tomte_link_*; };
]])

  tomte_read_words(words ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/aliases.txt)
  foreach(word ${words})
    if(word MATCHES "^(.+)=(.+):$")
      set(pattern "${CMAKE_MATCH_1} = ${CMAKE_MATCH_2}")
    else()
      string(REPLACE % ${word} assignment "${pattern}")
      string(APPEND assignments "${assignment};\n")
    endif()
  endforeach()

  tomte_read_words(words ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/versions.txt)
  foreach(word ${words})
    if(word MATCHES "^([^=]+)=?(.*):$")
      set(node ${CMAKE_MATCH_1})
      set(node_function "${CMAKE_MATCH_2}")
      if(NOT node STREQUAL "VERSION")
        string(APPEND gnu_nodes "${node} { };\n")
      endif()
    elseif(word MATCHES "^(.+)=(.+)$")
      string(APPEND assignments "\"${CMAKE_MATCH_1}@${node}\" = ${CMAKE_MATCH_2};\n")
    elseif(node_function)
      string(APPEND assignments "\"${word}@${node}\" = ${node_function};\n")
    else()
      string(APPEND assignments "\"${word}@${node}\" = ${word};\n")
    endif()
  endforeach()

  set(version_script ${CMAKE_CURRENT_BINARY_DIR}/versions.map)
  set(linker_script ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld)
  file(CONFIGURE OUTPUT ${version_script} CONTENT "@nodes@@gnu_nodes@" @ONLY)
  file(CONFIGURE OUTPUT ${linker_script} CONTENT "@assignments@" @ONLY)
  target_link_options(${target} PRIVATE LINKER:--version-script=${version_script} ${linker_script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${version_script} ${linker_script})
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/libgomp.map CONTENT "@gnu_nodes@" @ONLY)
endfunction()
