add_library(cairn_test_views STATIC views.cpp)
cairn_build_in_units(cairn_test_views)
target_link_libraries(cairn_test_views PUBLIC cairn_ops)
target_compile_options(cairn_test_views PRIVATE -O2)

set(suites align aligned_stack opencv scale)
cairn_test_program(align SUITES ${suites} LINK cairn_align cairn_engine cairn_opencv cairn_test_views)
cairn_tests(align ${suites})
