# What the mocks of libcuda and libhsa share. Each compiles it for itself.

find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(TOMTE_MOCK IMPORTED_TARGET GLOBAL libelf libffi)
endif()
if(TOMTE_MOCK_FOUND)
  add_library(mock_common INTERFACE)
  target_sources(mock_common INTERFACE blocks.c common.c twin.c worker.c)
  target_include_directories(mock_common INTERFACE .)
  target_link_libraries(mock_common INTERFACE PkgConfig::TOMTE_MOCK)
endif()
