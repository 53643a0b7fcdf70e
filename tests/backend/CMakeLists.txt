# One contract suite, run on every back end.
set(contract stack combine morphology picture silent_failures scikit_image warp prepare focus finish)
set(without_device plans)
if(CAIRN_HAS_CUDA)
  list(APPEND without_device cuda_errors)
  set(cuda_libraries cairn_cuda)
endif()
cairn_test_program(backend SUITES ${contract} transfers ${without_device} SOURCES backend_test.cpp backend_test.hpp
                   LINK cairn_cpu cairn_io cairn_test_gpu cairn_test_references ${cuda_libraries})
cairn_tests_on(backend SUITES ${contract} BACKENDS cpu fake cuda)
cairn_tests_on(backend SUITES transfers BACKENDS fake cuda)
cairn_tests(backend ${without_device})
