find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)

add_library(cairn_io_fixtures STATIC file_makers.cpp fixtures.cpp)
cairn_build_in_units(cairn_io_fixtures)
target_link_libraries(cairn_io_fixtures
  PUBLIC cairn_io cairn_test_support JPEG::JPEG PNG::PNG TIFF::TIFF PkgConfig::CAIRN_IO_LIBS ZLIB::ZLIB)

set(suites bad_input colour fits_tiles format_list formats image maths real_files tiff writing)
if(WIN32)
  list(APPEND suites windows)
endif()
cairn_test_program(io SUITES ${suites} LINK cairn_io_fixtures)
# The names of Windows clash with cfitsio's.
set_source_files_properties(windows_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
cairn_tests(io ${suites})

add_executable(io_probe EXCLUDE_FROM_ALL io_probe.cpp)
target_link_libraries(io_probe PRIVATE cairn_io)

add_executable(cancel_probe EXCLUDE_FROM_ALL cancel_probe.cpp)
target_link_libraries(cancel_probe PRIVATE cairn_io)
