add_library(cairn_test_backend STATIC backend_test.cpp backend_test.hpp)
set_target_properties(cairn_test_backend PROPERTIES AUTOMOC ON)
target_link_libraries(cairn_test_backend PUBLIC cairn_test_gpu cairn_test_references PRIVATE cairn_cpu)

# One contract suite, run on every back end.
foreach(suite stack combine morphology picture silent_failures scikit_image warp focus)
  cairn_test_program(${suite} cairn_test_backend cairn_cpu cairn_io)
  foreach(backend cpu fake cuda)
    cairn_register_test(${suite}.${backend} ${suite}_test CAIRN_TEST_BACKEND=${backend})
  endforeach()
endforeach()
