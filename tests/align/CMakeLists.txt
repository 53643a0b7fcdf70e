add_library(cairn_test_views STATIC views.cpp)
target_link_libraries(cairn_test_views PUBLIC cairn_ops)
target_compile_options(cairn_test_views PRIVATE -O2)

cairn_test(align cairn_align cairn_io cairn_test_views)
cairn_test(aligned_stack cairn_engine cairn_test_views)
